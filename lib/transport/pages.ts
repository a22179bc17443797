export class RepeatedPageError extends Error {
  constructor() {
    super('the same page came again, so the list has no end');
  }
}

/** Reads a list to its end. A token that comes twice fails the whole list, because the pages so far may not be all. */
export async function followPages<Page>(read: (token?: string) => Promise<Page>, tokenIn: (page: Page) => string | undefined): Promise<Page[]> {
  const pages = [await read()];
  const tokens = new Set<string>();
  for (let token = tokenIn(pages[0]); token; token = tokenIn(pages[pages.length - 1])) {
    if (tokens.has(token)) throw new RepeatedPageError();
    tokens.add(token);
    pages.push(await read(token));
  }
  return pages;
}
