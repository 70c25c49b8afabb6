// What `@earendil-works/pi-tui` gives an extension: the real library, told of our keys and our terminal.

import * as library from "@earendil-works/pi-tui";
import { adoptPiTui } from "../../ui/extensions/ambient.ts";

adoptPiTui(library);

export * from "@earendil-works/pi-tui";
