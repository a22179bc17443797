// The SDK reads an empty reply with status 200, and for most services a proxy's page too, as an answer that lists nothing.
import { Readable } from 'node:stream';
import type { HttpResponse, MetadataBearer, Pluggable, ResponseMetadata } from '@smithy/types';
import { readBody } from '../transport/body';

type SdkError = Error & { $metadata?: ResponseMetadata; $fault?: string };

/** The status stays, so that the SDK still retries a gateway's 503. */
export function foreignReply({ httpStatusCode }: ResponseMetadata): Error {
  return Object.assign(new Error(`the reply, with HTTP ${httpStatusCode}, is not from AWS`), { name: 'ForeignReply', $metadata: { httpStatusCode } });
}

/** The SDK gives these names to an error in whose reply it finds no code. */
const hasCode = ({ name, $fault }: SdkError) => $fault !== undefined && !/^(Unknown|UnknownError|Error|NotFound|\d+)$/.test(name);

/** The root element of an answer in XML names the call, even if the answer lists nothing. */
function isXmlAnswer({ body }: HttpResponse, commandName: string | undefined): boolean {
  const [, action] = /^\s*(?:<\?xml[^>]*>\s*)?<(\w+)Response[\s/>]/.exec(Buffer.from(body).toString()) ?? [];
  return `${action}Command` === commandName;
}

/** Fails a call whose reply has neither the ID that AWS gives each request, nor anything else that only an answer would hold. */
export const OWN_REPLIES_ONLY: Pluggable<object, MetadataBearer> = {
  applyToStack(stack) {
    stack.add((next, { commandName }) => async (request) => {
      const result = await next(request).catch((error: SdkError) => {
        const { $metadata } = error;
        throw $metadata?.httpStatusCode && !$metadata.requestId && !hasCode(error) && !('code' in error) ? foreignReply($metadata) : error;
      });
      const { $metadata, ...fields } = result.output!;
      const isOwn = $metadata.requestId || Object.values(fields).some((value) => value !== undefined)
        || isXmlAnswer(result.response as HttpResponse, commandName);
      if (!isOwn) throw foreignReply($metadata);
      return result;
    }, { step: 'deserialize', priority: 'high', name: 'ownRepliesOnly' });

    // The SDK's parser would use up a stream, and leave nothing for the check above.
    stack.add((next) => async (request) => {
      const result = await next(request);
      const response = result.response as HttpResponse;
      if (response.body instanceof Readable) response.body = await readBody(response.body);
      return result;
    }, { step: 'deserialize', priority: 'low', name: 'keepBody' });
  },
};
