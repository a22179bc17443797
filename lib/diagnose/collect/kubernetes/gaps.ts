// Says why Kubernetes, or a part of it, was not read.
import { ApiError } from '../../../kubernetes/client';
import { ConnectionFault } from '../../../kubernetes/connection';
import { isCertificateError, ProxyError } from '../../../transport/errors';
import { unique } from '../../../util/collections';
import { Kubernetes } from '../../kubernetes-model';
import { ClusterFacts } from '../../model';

export interface KubernetesReading {
  readonly kubernetes: Kubernetes;
  readonly gaps: string[];
}

/** @param advice Sentences. */
export function withoutKubernetes(whyUnread: string, ...advice: string[]): KubernetesReading {
  const gap = `Could not check the nodes, the system pods, the webhooks or aws-auth in Kubernetes, because ${whyUnread}.`;
  return { kubernetes: { whyUnread }, gaps: [[gap, ...advice].join(' ')] };
}

const FAULTS: Record<ConnectionFault, string> = {
  dns: 'its name does not resolve from here',
  timeout: 'it does not answer from here',
  refused: 'the connection was refused, or there is no route',
  tls: 'the TLS handshake stalled or was cut',
  certificate: 'its certificate is not from the cluster\'s CA',
};

const IS_PRIVATE = 'The API is private, so run this from inside the VPC.';

export function unreached(fault: ConnectionFault, { controlPlane: { publicAccess } }: ClusterFacts): KubernetesReading {
  const why = `its API was not reached: ${FAULTS[fault]}`;
  if (fault === 'certificate') return withoutKubernetes(why, 'If a proxy or a firewall inspects TLS, have it leave that API alone.');
  return withoutKubernetes(why, publicAccess === false ? IS_PRIVATE : 'Run this from an address that may reach it.');
}

/** For an API that served none of the first calls. */
export function unanswered(errors: ApiError[], cluster: ClusterFacts): KubernetesReading {
  if (errors.every(({ status }) => status === 401)) {
    return { kubernetes: { refusesCaller: true, whyUnread: 'its API does not know your IAM identity' }, gaps: [] };
  }
  const { message, details: { cause } } = errors.find(({ status }) => status !== 401)!;
  if (isCertificateError(cause)) return unreached('certificate', cluster);
  if (!(cause instanceof ProxyError)) return withoutKubernetes(`every call to its API failed (${message})`);
  return withoutKubernetes(`its API was not reached: ${message}`, ...limitOnProxy(cluster), cause.nextStep);
}

function limitOnProxy({ controlPlane: { publicAccess, publicCidrs } }: ClusterFacts): string[] {
  if (publicAccess === false) return ['The API is private, so only a proxy with a path into the VPC can reach it.'];
  return publicCidrs.includes('0.0.0.0/0') ? [] : ['The publicAccessCidrs of the cluster must hold the address of the proxy.'];
}

const WHERE_TO_FIND_RBAC = 'The package\'s docs/diagnose.md has a ClusterRole with every RBAC permission that this command uses.';

export function gapsOfErrors(errors: ApiError[]): string[] {
  const gaps = unique(errors.map((error) => `Could not ${error.action} in Kubernetes, because ${reasonOf(error)}.`)).sort();
  return errors.some(({ status }) => status === 403) ? [...gaps, WHERE_TO_FIND_RBAC] : gaps;
}

function reasonOf({ status, message }: ApiError): string {
  if (status === 401) return 'its API stopped accepting your credentials, which may have expired';
  return status === 403 ? 'your identity lacks that RBAC permission' : `the call failed (${message})`;
}
