// A value that only a deployment will know stands in text as a symbol: a number between two private-use characters.
// Two equal symbols stand for the same value. Two different symbols may or may not.

const SYMBOL = /\uE000\d+\uE001/g;

export const symbol = (index: number): string => `\uE000${index}\uE001`;

export const isKnown = (text: string): boolean => !text.includes('\uE000');

export const symbolsIn = (text: string): string[] => text.match(SYMBOL) ?? [];

export const replaceSymbols = (text: string, replace: (symbol: string) => string): string => text.replace(SYMBOL, replace);

/** This symbol stands for any value at all. No value of a template has the same symbol. */
export const ANYTHING = symbol(0);

/** The text as people should read it: a value that only a deployment will know is shown as an ellipsis. */
export const readable = (text: string): string => replaceSymbols(text, () => '…');
