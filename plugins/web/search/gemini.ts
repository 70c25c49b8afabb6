import { askGemini } from "../gemini/ask.ts";
import { queryWithFilters, type SearchProvider } from "./provider.ts";

export const searchGemini: SearchProvider = async (request, access) => {
  const question = `Search the web, and report briefly what you find for: ${queryWithFilters(request)}`;
  const { text, sources } = await askGemini({ parts: [{ text: question }], tools: [{ googleSearch: {} }] }, access);
  return { answer: text, hits: sources.map(({ uri, title }) => ({ url: uri, title })) };
};
