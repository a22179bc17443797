// The labels with which a kubelet refuses to start: https://kubernetes.io/docs/reference/command-line-tools-reference/kubelet/
import { readBottlerocketSettings } from './bottlerocket';
import { readNodeConfigs } from './node-config';
import { UserData } from './user-data';

const RESERVED = /^([a-z\d.-]+\.)?(kubernetes|k8s)\.io\/[\w.-]+$/;

const ALLOWED = [
  /^([a-z\d.-]+\.)?(kubelet|node)\.kubernetes\.io\//,
  /^kubernetes\.io\/(hostname|os|arch)$/,
  /^beta\.kubernetes\.io\/(os|arch|instance-type)$/,
  /^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/,
];

export const refusedAmong = (keys: string[]): string[] => keys.filter((key) => RESERVED.test(key) && !ALLOWED.some((pattern) => pattern.test(key)));

const keysInFlags = (flags: string[]) =>
  [...flags.join(' ').matchAll(/--node-labels[= ]["']?([^\s"']*)/g)].flatMap(([, list]) => list.split(',')).map((label) => label.split('=')[0]);

/** Reads only what is sure to reach the kubelet. A refused key is under a domain of Kubernetes, and so is no secret. */
export function refusedLabelsIn({ bytes, text, bootstrap: { calls } }: UserData, image: 'al2' | 'al2023' | 'bottlerocket'): string[] {
  if (!text.includes('node-labels')) return [];
  if (image === 'bottlerocket') return refusedAmong(Object.keys(Object(readBottlerocketSettings(bytes)?.kubernetes['node-labels'])));
  if (image === 'al2') return calls.length === 1 ? refusedAmong(keysInFlags(calls[0])) : [];
  const configs = readNodeConfigs(bytes);
  return Array.isArray(configs) ? refusedAmong(keysInFlags(configs.flatMap(({ spec }) => spec?.kubelet?.flags ?? []).map(String))) : [];
}
