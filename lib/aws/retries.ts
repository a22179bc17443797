import { AdaptiveRetryStrategy, DefaultRateLimiter } from '@smithy/core/retry';
import type { RetryStrategyV2, RetryToken } from '@smithy/types';

export const MOST_ATTEMPTS = 8;

/** With the SDK's own first pause, all the attempts of a call would fall within a short outage. */
const FIRST_PAUSE_MS = 150;

/** By default one throttled call at the start would slow a whole service to a call in two seconds. */
const FEWEST_CALLS_A_SECOND = 2;

/**
 * The SDK's adaptive retries for one service, whose calls slow down together. Each call has a strategy of its own, because a strategy
 * has a quota of 35 retries, and an outage of a second would use that up and leave each call in the queue a single attempt.
 */
export function adaptiveRetries(): RetryStrategyV2 {
  const rateLimiter = new DefaultRateLimiter({ minFillRate: FEWEST_CALLS_A_SECOND });
  const options = { maxAttempts: MOST_ATTEMPTS, baseDelay: FIRST_PAUSE_MS, rateLimiter };
  const strategies = new WeakMap<RetryToken, RetryStrategyV2>();
  const remember = (strategy: RetryStrategyV2) => (token: RetryToken) => {
    strategies.set(token, strategy);
    return token;
  };
  return {
    acquireInitialRetryToken(scope) {
      const strategy = new AdaptiveRetryStrategy(async () => MOST_ATTEMPTS, options);
      return strategy.acquireInitialRetryToken(scope).then(remember(strategy));
    },
    refreshRetryTokenForRetry(token, error) {
      const strategy = strategies.get(token)!;
      return strategy.refreshRetryTokenForRetry(token, error).then(remember(strategy));
    },
    recordSuccess: (token) => strategies.get(token)!.recordSuccess(token),
  };
}
