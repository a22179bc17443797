// What the readers of all services share.
import type { Agent } from 'node:https';

/** The options that end a call in time. */
export interface Limit {
  readonly abortSignal: AbortSignal;
}

/** By default the SDK waits for ever for a connection or an answer. It retries throttling and server errors, with backoff. */
export const clientSettings = (httpsAgent?: Agent) => ({
  maxAttempts: 4,
  // Without a logger of ours, the SDK prints a long warning whenever it prefers a profile to keys in the environment.
  logger: { debug() {}, info() {}, warn() {}, error() {} },
  requestHandler: { connectionTimeout: 3_000, requestTimeout: 15_000, throwOnRequestTimeout: true, httpsAgent },
});

/**
 * A page may be empty and still not be the last: https://docs.aws.amazon.com/ec2/latest/devguide/ec2-api-pagination.html
 * We do not use the SDK's paginators, because it has none for the exclusions of Block Public Access or for the zones of a VPC.
 *
 * @param isEnough Says whether a page makes the later ones needless.
 */
export async function allPages<Page extends { NextToken?: string }>(
  call: (page: { NextToken?: string }) => Promise<Page>, isEnough?: (page: Page) => boolean,
): Promise<Page[]> {
  const pages: Page[] = [];
  let NextToken: string | undefined;
  do {
    const page = await call({ NextToken });
    pages.push(page);
    NextToken = isEnough?.(page) ? undefined : page.NextToken;
  } while (NextToken);
  return pages;
}
