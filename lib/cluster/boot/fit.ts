// Says whether user data joins a node of a given image to a given cluster. The answer is data, and holds nothing of the text.
import { readBottlerocketSettings } from './bottlerocket';
import { isGzip, unzipped } from './encodings';
import { refusedLabelsIn } from './labels';
import { readMultipart } from './mime';
import { NodeConfigFault, readNodeConfigs } from './node-config';
import { usesOf, withoutComments } from './shell';
import { BootDocument, BOOTSTRAP_SCRIPT, UserData } from './user-data';
import { isKnown } from '../../network/unknown-text';

/** The families of images that AWS makes for EKS. */
export type Image = 'al2' | 'al2023' | 'bottlerocket' | 'windows' | 'other';

const AMI_TYPES: [string, Image][] = [['AL2023_', 'al2023'], ['AL2_', 'al2'], ['BOTTLEROCKET_', 'bottlerocket'], ['WINDOWS_', 'windows']];

/** The image that EKS gives a managed group. The result is absent for the type CUSTOM. */
export const imageOfAmiType = (amiType: string): Image | undefined => AMI_TYPES.find(([start]) => amiType.startsWith(start))?.[1];

/** What a node must be told of its cluster. A field is absent if it is unknown. The CA is PEM, in base64. */
export interface JoinSettings {
  readonly name?: string;
  readonly endpoint?: string;
  readonly certificateAuthority?: string;
}

export type BootFault =
  | NodeConfigFault
  | { readonly code: 'old-script' | 'empty' | 'only-node-config' | 'not-a-script' | 'not-mime' | 'not-toml' }
  | { readonly code: 'incomplete-node-config' | 'incomplete-settings'; readonly missing: string[] }
  | { readonly code: 'refused-label'; readonly labels: string[] }
  | { readonly code: 'other-cluster'; readonly settings: (keyof JoinSettings)[] };

/**
 * - `fits`: it was read as the node would read it, and nothing is wrong.
 * - `wrong`: it cannot join the node.
 * - `unsure`: we cannot tell. `fault` is then what would be wrong, if nothing that we cannot read makes up for it.
 */
export type Fit =
  | { readonly verdict: 'fits' }
  | { readonly verdict: 'wrong'; readonly fault: BootFault }
  | { readonly verdict: 'unsure'; readonly fault?: BootFault; readonly doubt?: 'yaml' | 'settings' | 'variables' };

const FITS: Fit = { verdict: 'fits' };
const UNSURE: Fit = { verdict: 'unsure' };

const wrongUnless = (mayBeMadeUpFor: boolean, fault: BootFault): Fit => ({ verdict: mayBeMadeUpFor ? 'unsure' : 'wrong', fault });

/** @param image It is absent if unknown. On an image that we do not know, only the settings of another cluster are a fault. */
export function fitOf(userData: UserData, image: Image | undefined, cluster: JoinSettings): Fit {
  if (image === 'al2023' || image === 'al2' || image === 'bottlerocket') {
    return withLabels({ al2023: forNodeadm, al2: forBootstrapScript, bottlerocket: forBottlerocket }[image](userData, cluster), userData, image);
  }
  const fits = [forNodeadm, forBottlerocket].map((read) => read(userData, cluster));
  return [...fits, compare(settingsOfScript(userData), cluster)].find((fit) => fit.verdict === 'wrong' && fit.fault.code === 'other-cluster') ?? UNSURE;
}

function withLabels(fit: Fit, userData: UserData, image: 'al2' | 'al2023' | 'bottlerocket'): Fit {
  const labels = fit.verdict === 'wrong' ? [] : refusedLabelsIn(userData, image);
  return labels.length > 0 ? { verdict: 'wrong', fault: { code: 'refused-label', labels } } : fit;
}

/**
 * For the launch template of a managed group that names no image. EKS merges its own user data into it, so it need not join the node:
 * https://docs.aws.amazon.com/eks/latest/userguide/launch-templates.html#launch-template-user-data
 */
export function fitOfAddition(userData: UserData, image: Image | undefined, cluster: JoinSettings): Fit {
  const { bytes } = userData;
  if (bytes.toString().trim() === '' || image === 'windows') return FITS;
  if (image === undefined || image === 'other' || isGzip(bytes)) return UNSURE;
  if (image !== 'bottlerocket') {
    if (!/multipart\//i.test(bytes.toString())) return { verdict: 'wrong', fault: { code: 'not-mime' } };
    // EKS has a parser of its own, which may forgive what that of nodeadm does not.
    const multipart = readMultipart(bytes);
    if (!multipart || multipart.flaw) return UNSURE;
    if (image === 'al2') return FITS;
  }
  const fit = image === 'bottlerocket' ? forBottlerocket(userData, cluster) : forNodeadm(userData, cluster);
  // nodeadm reads the user's NodeConfig beside that of EKS, so one that we could not parse may still stop it.
  const isUnparsed = fit.verdict === 'unsure' && fit.doubt === 'yaml';
  const isLeftToEks = fit.verdict !== 'fits' && !isUnparsed && (fit.fault === undefined || LEFT_TO_EKS.includes(fit.fault.code));
  return withLabels(isLeftToEks ? FITS : fit, userData, image);
}

/** A script that fails, or a NodeConfig that nodeadm does not find, does not keep out a node that EKS joins. */
const LEFT_TO_EKS: BootFault['code'][] = ['no-node-config', 'misplaced-node-config', 'old-script', 'incomplete-node-config', 'incomplete-settings'];

/** nodeadm refuses to start without these. */
const REQUIRED_FIELDS = ['name', 'apiServerEndpoint', 'certificateAuthority', 'cidr'] as const;

function forNodeadm(userData: UserData, cluster: JoinSettings): Fit {
  const { bytes, text, bootstrap, mayHoldMore } = userData;
  const configs = readNodeConfigs(bytes);
  if (configs === 'unsure') return { verdict: 'unsure', doubt: 'yaml' };
  // A script may write a NodeConfig of its own, and run nodeadm with that.
  const mayRunNodeadm = /\bnodeadm\b.{0,200} init\b|nodeadm\.d\b/.test(text);
  if (!Array.isArray(configs)) {
    if (configs.code !== 'no-node-config') return wrongUnless(mayRunNodeadm, configs);
    if (mayRunNodeadm) return UNSURE;
    return bootstrap.calls.length > 0 ? { verdict: 'wrong', fault: { code: 'old-script' } } : wrongUnless(mayHoldMore, configs);
  }
  const valueOf = (field: typeof REQUIRED_FIELDS[number]) => configs.map(({ spec }) => spec?.cluster?.[field]).filter(Boolean).at(-1) ?? undefined;
  const fit = compare({ name: valueOf('name'), endpoint: valueOf('apiServerEndpoint'), certificateAuthority: valueOf('certificateAuthority') }, cluster);
  const missing = REQUIRED_FIELDS.filter((field) => !valueOf(field));
  return fit === FITS && missing.length > 0 ? wrongUnless(mayRunNodeadm || mayHoldMore, { code: 'incomplete-node-config', missing }) : fit;
}

function forBootstrapScript(userData: UserData, cluster: JoinSettings): Fit {
  const { bytes, documents, text, bootstrap, mayHoldMore } = userData;
  if (bootstrap.calls.length === 0) {
    if (bytes.toString().trim() === '') return { verdict: 'wrong', fault: { code: 'empty' } };
    const hasOnlyNodeConfig = !text.includes('bootstrap.sh') && Array.isArray(readNodeConfigs(bytes));
    return hasOnlyNodeConfig ? wrongUnless(mayHoldMore, { code: 'only-node-config' }) : UNSURE;
  }
  const script = documents.find((document) => usesOf(BOOTSTRAP_SCRIPT, withoutComments(document.text)).calls.length > 0);
  const whole = unzipped(bytes);
  // cloud-init ignores user data that is neither MIME nor starts with one of its marks, such as #!.
  if (!/^\s*(#!|#cloud-|#include|## template)|^[^]{0,4096}mime-version:/i.test(whole.toString('latin1'))) {
    return wrongUnless(readMultipart(whole) !== undefined, { code: 'not-a-script' });
  }
  const settings = settingsOfScript(userData);
  const fit = compare(settings, cluster);
  if (fit !== FITS) return fit;
  if (!script || !isSureToRun(script)) return { verdict: 'unsure', fault: { code: 'not-a-script' } };
  return settings.name === undefined ? { verdict: 'unsure', doubt: 'variables' } : FITS;
}

const isSureToRun = ({ type = 'text/plain', text }: BootDocument) =>
  /^text\/(plain|x-shellscript|cloud-boothook|cloud-config)/.test(type) && /^(#!|#cloud-(boothook|config))/.test(text);

/** The settings that the script of Amazon Linux 2, or that of Windows, is given. Only a value that is written out is known. */
function settingsOfScript({ bootstrap: { calls }, text }: UserData): JoinSettings {
  // We cannot tell which of several calls runs.
  if (calls.length > 1) return {};
  const [call] = calls as (string[] | undefined)[];
  const words = call ?? /-EKSClusterName[^;<\n]*/i.exec(text)?.[0].replace(/["']/g, '').split(/\s+/) ?? [];
  const after = (option: RegExp) => words.find((_, index) => option.test(words[index - 1] ?? ''));
  // Each option of bootstrap.sh takes a value, and the first other word is the name.
  const name = call ? call.find((word, index) => !word.startsWith('--') && !call[index - 1]?.startsWith('--')) : after(/^-EKSClusterName$/i);
  return {
    name: name?.match(/^\w[\w-]*$/)?.[0],
    endpoint: after(/^(--apiserver-endpoint|-APIServerEndpoint)$/i)?.match(/^https:\/\/[\w.:-]+\/?$/)?.[0],
    certificateAuthority: after(/^(--b64-cluster-ca|-Base64ClusterCA)$/i)?.match(/^[A-Za-z\d+/]+=*$/)?.[0],
  };
}

const REQUIRED_SETTINGS = ['cluster-name', 'api-server', 'cluster-certificate'];

function forBottlerocket({ bytes }: UserData, cluster: JoinSettings): Fit {
  const settings = readBottlerocketSettings(bytes);
  if (!settings) return { verdict: 'wrong', fault: { code: 'not-toml' } };
  const [name, endpoint, certificateAuthority] = REQUIRED_SETTINGS.map((key) => settings.kubernetes[key]?.toString());
  const fit = compare({ name, endpoint, certificateAuthority }, cluster);
  if (fit !== FITS) return fit;
  const missing = REQUIRED_SETTINGS.filter((key) => !settings.kubernetes[key]);
  if (missing.length > 0) return wrongUnless(settings.mayHoldMore, { code: 'incomplete-settings', missing });
  return settings.areAllKnown ? FITS : { verdict: 'unsure', doubt: 'settings' };
}

const hostOf = (url: string) => url.toLowerCase().replace(/^https:\/\/|:443\b|\/$/g, '');
const pemOf = (base64: string) => Buffer.from(base64, 'base64').toString().replace(/\s/g, '');

const AGREES: Record<keyof JoinSettings, (given: string, own: string) => boolean> = {
  name: (given, own) => given === own,
  endpoint: (given, own) => hostOf(given) === hostOf(own),
  // While EKS rotates a CA, a cluster's bundle holds two certificates, and a node may have only one of them.
  certificateAuthority: (given, own) => pemOf(given).includes(pemOf(own)) || pemOf(own).includes(pemOf(given)),
};

function compare(given: JoinSettings, cluster: JoinSettings): Fit {
  const settings = (Object.keys(AGREES) as (keyof JoinSettings)[])
    .filter((key) => given[key] && cluster[key] && isKnown(given[key]) && !AGREES[key](given[key], cluster[key]));
  return settings.length > 0 ? { verdict: 'wrong', fault: { code: 'other-cluster', settings } } : FITS;
}
