// What the readers of all services share.
import type { Client } from '@smithy/types';
import { OWN_REPLIES_ONLY } from './own-reply';
import { followPages } from '../transport/pages';

/** The options that end a call in time. */
export interface Limit {
  readonly abortSignal?: AbortSignal;
}

/** Sets no limit if `ms` is absent, as for a sender that has its own. */
export const within = (ms: number | undefined): Limit => (ms === undefined ? {} : { abortSignal: AbortSignal.timeout(ms) });

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- Each client has its own types of input and output.
export type SdkClient = Client<any, any, any>;

/** What a reader needs of one of the SDK's clients. */
export type Sender<Of extends SdkClient> = Pick<Of, 'send' | 'config'>;

/** Without a logger of ours, the SDK prints a long warning whenever it prefers a profile to keys in the environment. */
export const QUIET = { debug() {}, info() {}, warn() {}, error() {} };

/** A client for a handler. By default the SDK waits for ever for a connection or an answer. It retries throttling and server errors. */
export function briefClient<Made extends SdkClient>(ClientClass: new (config: object) => Made, region: string): Made {
  const requestHandler = { connectionTimeout: 3_000, requestTimeout: 15_000, throwOnRequestTimeout: true };
  const client = new ClientClass({ region, maxAttempts: 4, logger: QUIET, requestHandler });
  client.middlewareStack.use(OWN_REPLIES_ONLY);
  return client;
}

/**
 * A page may be empty and still not be the last: https://docs.aws.amazon.com/ec2/latest/devguide/ec2-api-pagination.html
 * We do not use the SDK's paginators, because it has none for the exclusions of Block Public Access or for the zones of a VPC.
 *
 * @param isEnough Says whether a page makes the later ones needless.
 */
export function allPages<Page extends { NextToken?: string }>(
  call: (page: { NextToken?: string }) => Promise<Page>, isEnough?: (page: Page) => boolean,
): Promise<Page[]> {
  return followPages((NextToken) => call({ NextToken }), (page) => (isEnough?.(page) ? undefined : page.NextToken));
}
