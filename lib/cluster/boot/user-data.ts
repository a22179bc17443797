// Takes a node's user data apart, as cloud-init does. It may hold secrets, so no message may quote any of it.
import { unpacked, unzipped } from './encodings';
import { readMultipart } from './mime';
import { callsOf, withoutComments } from './shell';
import { isKnown } from '../../network/unknown-text';

export interface UserData {
  /** As the instance gets it. */
  readonly bytes: Buffer;
  /** Each script or document in it, decoded. */
  readonly documents: BootDocument[];
  /** The text of them all, without comments. */
  readonly text: string;
  /** The arguments with which it runs the bootstrap script of Amazon Linux 2. They are absent if it does not. */
  readonly bootstrapArguments?: string[];
  /** Whether it fetches more, or has parts that we cannot read. What it lacks then proves nothing. */
  readonly mayHoldMore: boolean;
}

export interface BootDocument {
  /** Present on a part of a MIME document that declares its type. */
  readonly type?: string;
  readonly text: string;
}

const BOOTSTRAP_SCRIPT = '/etc/eks/bootstrap.sh';

const FETCHES_MORE = /\b(curl|wget|aws|git|ansible\S*|cfn-init) |\beval /;

/** A script or a cloud-config may carry a file in base64, which it then decodes. */
const DECODES_BASE64 = /\bbase64 +(-d|--decode)|encoding: *['"]?(gz|b64|base64)|^[ \t]*user-data *=/m;
const BASE64_RUN = /(?:[A-Za-z\d+/]{20,}\s+)*[A-Za-z\d+/]{20,}(?:\s+[A-Za-z\d+/]{1,19}={1,2}|={0,2})/g;

/** @param base64 It may hold values that only a deployment will know. The result is absent if all of it is such a value. */
export function readUserData(base64: string): UserData | undefined {
  if (!isKnown(base64)) return undefined;
  const bytes = Buffer.from(base64, 'base64');
  const documents = documentsIn(unpacked(bytes), undefined);
  const plain = documents.map(({ text }) => withoutComments(text)).join('\n');
  const carried = DECODES_BASE64.test(plain) ? plain.match(BASE64_RUN) ?? [] : [];
  const text = [plain, ...carried.map((run) => withoutComments(unzipped(Buffer.from(run, 'base64')).toString()))].join('\n');
  const isIncluding = documents.some((document) => /^#include/.test(document.text) || /x-include|part-handler/.test(document.type ?? ''));
  return {
    bytes,
    documents,
    text,
    bootstrapArguments: bootstrapArgumentsIn(plain),
    mayHoldMore: isIncluding || FETCHES_MORE.test(plain) || DECODES_BASE64.test(plain),
  };
}

export const bootstrapArgumentsIn = (script: string): string[] | undefined => callsOf(BOOTSTRAP_SCRIPT, script).at(0);

function documentsIn(bytes: Buffer, type: string | undefined): BootDocument[] {
  const { parts = [] } = readMultipart(bytes) ?? {};
  if (parts.length === 0) return [{ type, text: bytes.toString().replaceAll('\r\n', '\n') }];
  return parts.flatMap((part) => documentsIn(part.encoding === 'base64' ? unzipped(Buffer.from(part.body.toString(), 'base64')) : unpacked(part.body), part.type));
}

/** Whether the bootstrap script must ask EKS for the address of the API. A variable among its arguments may give that address. */
export const describesCluster = ({ bootstrapArguments, text }: UserData): boolean =>
  bootstrapArguments !== undefined && !/--apiserver-endpoint|[$`]/.test(bootstrapArguments.join()) && !text.includes('APISERVER_ENDPOINT');

export const isForWindows = ({ text }: UserData): boolean => /<powershell>|Start-EKSBootstrap/i.test(text);

export const mentionsKubernetes = ({ text }: UserData): boolean => /\/etc\/eks\/|nodeadm|NodeConfig|kubelet|settings\.kubernetes|EKSBootstrap/i.test(text);
