// Takes a node's user data apart, as cloud-init does. It may hold secrets, so no message may quote any of it.
import { isGzip, MOST_BYTES, unpacked, unzipped } from './encodings';
import { Part, readMultipart } from './mime';
import { ProgramUses, usesOf, withoutComments } from './shell';
import { Answer } from '../../network/answer';
import { isKnown } from '../../network/unknown-text';
import { proxyIn, ProxySettings } from '../proxy';

export interface UserData {
  /** As the instance gets it. */
  readonly bytes: Buffer;
  /** Each script or document in it, decoded. */
  readonly documents: BootDocument[];
  /** The text of them all, without comments. */
  readonly text: string;
  /** How it runs the bootstrap script of Amazon Linux 2. */
  readonly bootstrap: ProgramUses;
  /** Whether it fetches more, or has parts that we cannot read. What it lacks then proves nothing. */
  readonly mayHoldMore: boolean;
}

export interface BootDocument {
  /** Present on a part of a MIME document that declares its type. */
  readonly type?: string;
  readonly text: string;
}

export const BOOTSTRAP_SCRIPT = '/etc/eks/bootstrap.sh';

const FETCHES_MORE = /\b(curl|wget|aws|git|ansible\S*|cfn-init) |\beval /;

/** A script or a cloud-config may carry a file in base64, which it then decodes. */
const DECODES_BASE64 = /\bbase64 +(-d|--decode)|encoding: *['"]?(gz|b64|base64)|^[ \t]*user-data *=/m;
const BASE64_RUN = /(?:[A-Za-z\d+/]{20,}\s+)*[A-Za-z\d+/]{20,}(?:\s+[A-Za-z\d+/]{1,19}={1,2}|={0,2})/g;

/** @param base64 It may hold values that only a deployment will know. The result is absent if all of it is one, or if it cannot be unpacked. */
export function readUserData(base64: string): UserData | undefined {
  if (!isKnown(base64)) return undefined;
  const bytes = Buffer.from(base64, 'base64');
  const whole = unpacked(bytes);
  const documents = isGzip(whole) || whole.length > MOST_BYTES ? undefined : documentsIn(whole, undefined);
  if (!documents || documents.reduce((sum, { text }) => sum + text.length, 0) > MOST_BYTES) return undefined;
  const plain = documents.map(({ text }) => withoutComments(text)).join('\n');
  const carried = DECODES_BASE64.test(plain) ? plain.match(BASE64_RUN) ?? [] : [];
  const text = [plain, ...carried.map((run) => withoutComments(unzipped(Buffer.from(run, 'base64')).toString()))].join('\n');
  const isIncluding = documents.some((document) => /^#include/.test(document.text) || /x-include|part-handler/.test(document.type ?? ''));
  return {
    bytes,
    documents,
    text,
    bootstrap: usesOf(BOOTSTRAP_SCRIPT, plain),
    mayHoldMore: isIncluding || FETCHES_MORE.test(plain) || DECODES_BASE64.test(plain),
  };
}

function documentsIn(bytes: Buffer, type: string | undefined): BootDocument[] {
  const { parts = [] } = readMultipart(bytes) ?? {};
  if (parts.length === 0) return [{ type, text: bytes.toString().replaceAll('\r\n', '\n') }];
  const decoded = ({ encoding, body }: Part) => (encoding === 'base64' ? unzipped(Buffer.from(body.toString(), 'base64')) : unpacked(body));
  return parts.flatMap((part) => documentsIn(decoded(part), part.type));
}

export const GIVES_API_ADDRESS = /--apiserver-endpoint|APISERVER_ENDPOINT/;

/** Whether the bootstrap script runs, and must ask EKS for the address of the API. A variable among its arguments may give that address. */
export function describesCluster({ bootstrap: { calls, mayRunElsewhere }, text }: UserData): Answer {
  if (GIVES_API_ADDRESS.test(text) || calls.some((words) => words.some((word) => word.includes('$')))) return 'no';
  if (calls.length > 0) return 'yes';
  return mayRunElsewhere && /bootstrap\.sh [^$\n]*$/m.test(text) ? 'maybe' : 'no';
}

/** These name a proxy and set none: to unset it, to give it no value, and to print words with no value. */
const SETS_NO_PROXY = /\bunset [^\n;]*|\b\w+_proxy=(""|'')?(?=[\s;]|$)|^[ \t]*echo [^\n=:>|;&$]*$/gim;

export const proxyOf = ({ text }: UserData): ProxySettings => proxyIn(text.replace(SETS_NO_PROXY, ''));

export const isForWindows = ({ text }: UserData): boolean => /<powershell>|Start-EKSBootstrap/i.test(text);

export const mentionsKubernetes = ({ text }: UserData): boolean => /\/etc\/eks\/|nodeadm|NodeConfig|kubelet|settings\.kubernetes|EKSBootstrap/i.test(text);
