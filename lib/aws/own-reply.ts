// The SDK reads an empty reply with status 200, and for most services a proxy's page too, as an answer that lists nothing.
import type { MetadataBearer, Pluggable, ResponseMetadata } from '@smithy/types';

type SdkError = Error & { $metadata?: ResponseMetadata; $fault?: string };

/** The status stays, so that the SDK still retries a gateway's 503. */
export function foreignReply({ httpStatusCode }: ResponseMetadata): Error {
  return Object.assign(new Error(`the reply, with HTTP ${httpStatusCode}, is not from AWS`), { name: 'ForeignReply', $metadata: { httpStatusCode } });
}

/** The SDK gives these names to an error in whose reply it finds no code. */
const hasCode = ({ name, $fault }: SdkError) => $fault !== undefined && !/^(Unknown|UnknownError|Error|NotFound|\d+)$/.test(name);

/** Fails a call whose reply has neither the ID that AWS gives each request, nor any field or error code that the SDK could read. */
export const OWN_REPLIES_ONLY: Pluggable<object, MetadataBearer> = {
  applyToStack: (stack) => stack.add((next) => async (request) => {
    const result = await next(request).catch((error: SdkError) => {
      const { $metadata } = error;
      throw $metadata?.httpStatusCode && !$metadata.requestId && !hasCode(error) && !('code' in error) ? foreignReply($metadata) : error;
    });
    const { $metadata, ...fields } = result.output!;
    if (!$metadata.requestId && Object.values(fields).every((value) => value === undefined)) throw foreignReply($metadata);
    return result;
  }, { step: 'deserialize', priority: 'high', name: 'ownRepliesOnly' }),
};
