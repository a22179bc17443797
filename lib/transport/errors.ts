/** A connection that failed at the proxy. The message is a clause that names the proxy, and never holds its password. */
export class ProxyError extends Error {
  public readonly name = 'ProxyError';

  /**
   * @param nextStep A sentence.
   * @param isTransient Whether another attempt may do better. One with a refused password would only lock the user's account.
   */
  constructor(message: string, public readonly nextStep: string, public readonly isTransient = false) {
    super(message);
  }
}

/** https://nodejs.org/api/errors.html#openssl-error-codes */
export const isCertificateError = (error: unknown): boolean =>
  /CERT|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$|^INVALID_CA$/.test((error as NodeJS.ErrnoException | undefined)?.code ?? '');
