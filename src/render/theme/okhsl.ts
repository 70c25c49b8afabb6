// Björn Ottosson's OKHSL, in which pi's own themes are written and which CSS lacks.
// The coefficients are his (https://bottosson.github.io/posts/colorpicker/).

/** The saturation at which chroma reaches the hue's smoothed middle value. */
const MID_SATURATION = 0.8;

/** Hue in degrees; saturation and lightness from 0 to 1. The hue is the same in both spaces. */
export function okhslToOklch(hue: number, saturation: number, lightness: number): { l: number; c: number } {
  if (lightness <= 0 || lightness >= 1) return { l: lightness, c: 0 };
  const l = (lightness ** 2 + 0.206 * lightness) / ((1.206 / 1.03) * (lightness + 0.03));
  const { low, mid, max } = chromaAnchors(l, Math.cos((hue * Math.PI) / 180), Math.sin((hue * Math.PI) / 180));
  if (saturation < MID_SATURATION) {
    const t = saturation / MID_SATURATION;
    const slope = MID_SATURATION * low;
    return { l, c: (t * slope) / (1 - (1 - slope / mid) * t) };
  }
  const t = (saturation - MID_SATURATION) / (1 - MID_SATURATION);
  const slope = ((1 - MID_SATURATION) * (mid / MID_SATURATION) ** 2) / low;
  return { l, c: mid + (t * slope) / (1 - (1 - slope / (max - mid)) * t) };
}

function chromaAnchors(l: number, a: number, b: number): { low: number; mid: number; max: number } {
  const max = largest((c) => linearRgb(l, c * a, c * b).every((level) => level >= 0 && level <= 1));
  const cuspSlope = largest((c) => linearRgb(1, c * a, c * b).every((level) => level >= 0));
  const cuspL = Math.cbrt(1 / Math.max(...linearRgb(1, cuspSlope * a, cuspSlope * b)));
  const curvature = max / Math.min(l * cuspSlope, ((1 - l) * cuspL * cuspSlope) / (1 - cuspL));

  const polynomial = (...terms: number[]): number => terms.reduceRight((sum, term) => term + a * sum, 0);
  const sTerms = [7.4477897 + 4.1590124 * b, -2.19557347 + 1.75198401 * b, -2.13704948 - 10.02301043 * b];
  const tTerms = [1.6132032 - 0.68124379 * b, 0.40370612 + 0.90148123 * b, -0.27087943 + 0.6122399 * b];
  const s = 0.11516993 + 1 / polynomial(...sTerms, -4.24894561 + 5.38770819 * b, 4.69891013);
  const t = 0.11239642 + 1 / polynomial(...tTerms, 0.00299215 - 0.45399568 * b, -0.14661872);
  return {
    low: ((l * 0.4) ** -2 + ((1 - l) * 0.8) ** -2) ** -0.5,
    mid: 0.9 * curvature * ((l * s) ** -4 + ((1 - l) * t) ** -4) ** -0.25,
    max,
  };
}

/** The greatest value from 0 to 1 that still `fits`, by bisection. */
function largest(fits: (value: number) => boolean): number {
  let value = 0;
  for (let step = 0.5; step > 1e-6; step /= 2) if (fits(value + step)) value += step;
  return value;
}

function linearRgb(lightness: number, a: number, b: number): number[] {
  const l = (lightness + 0.3963377774 * a + 0.2158037573 * b) ** 3;
  const m = (lightness - 0.1055613458 * a - 0.0638541728 * b) ** 3;
  const s = (lightness - 0.0894841775 * a - 1.291485548 * b) ** 3;
  return [
    4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
    -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
    -0.0041960863 * l - 0.7034186147 * m + 1.707614701 * s,
  ];
}
