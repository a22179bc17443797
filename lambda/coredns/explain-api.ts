// The words for each step of the connection that can fail.
import { WorkerFailure } from './contract';
import { ApiError } from '../../lib/kubernetes/client';
import { ConnectionFailure, ConnectionFault, Target } from '../../lib/kubernetes/connection';

const OPEN_THE_PATH = 'Fix: allow TCP 443 from the CoreDNS function to the cluster, in the cluster security group and in the network ACLs (both ways). '
  + 'With a public-only endpoint the function runs outside the VPC, so turn private access on if publicAccessCidrs is restricted.';

const CONNECTION_FAULTS: Record<ConnectionFault, { step: string; what: string; advice: string }> = {
  dns: {
    step: 'DNS',
    what: 'does not resolve',
    advice: 'Fix: turn on DNS support and DNS hostnames in the VPC, and keep AmazonProvidedDNS in its DHCP options, or forward this name to it.',
  },
  timeout: { step: 'TCP', what: 'cannot be reached', advice: OPEN_THE_PATH },
  refused: { step: 'TCP', what: 'refuses the connection', advice: OPEN_THE_PATH },
  tls: {
    step: 'TLS',
    what: 'accepts the connection but does not finish the handshake',
    advice: 'Fix: let this host through any firewall between the CoreDNS function and the cluster.',
  },
  certificate: {
    step: 'TLS',
    what: 'shows a certificate that the cluster\'s CA does not vouch for',
    advice: 'Fix: exempt this host from TLS inspection, and check that no DNS record points its name elsewhere.',
  },
};

export function explainConnection({ host, port }: Target, { fault, detail, addresses }: ConnectionFailure): WorkerFailure {
  const { step, what, advice } = CONNECTION_FAULTS[fault];
  const tried = addresses.length > 0 ? `; tried ${addresses.join(', ')} on port ${port}` : '';
  return { ok: false, reason: `The Kubernetes API failed at the ${step} step: ${host} ${what} (${detail}${tried}).`, advice };
}

export const explainRefusedToken = ({ action, message }: ApiError): WorkerFailure => ({
  ok: false,
  reason: `The Kubernetes API failed at the authentication step: the cluster does not know the role of the kubectl handler.\nCould not ${action} (${message}).`,
  advice: 'Fix: let the cluster admit that role again. The stack\'s own manifests and charts need it too.',
});

/**
 * @param seconds For how long the step has run.
 * @param isGivenToken Whether the worker acts as the role of the kubectl handler.
 */
export function explainApiError({ action, status, message, isRejection }: ApiError, seconds: number, isGivenToken: boolean): WorkerFailure {
  const detail = `Could not ${action} in ${seconds} s of trying (${message}).`;
  const failure = (cause: string, advice: string) => ({ ok: false as const, reason: `The Kubernetes API ${cause}.\n${detail}`, advice });
  if (status === 401) {
    return failure('failed at the authentication step: the cluster does not know the role of the CoreDNS function',
      'Fix: restore that role\'s access entry, which another tool may have deleted.');
  }
  if (status === 403 && isGivenToken) {
    return failure('failed at the authorisation step: it knows the role of the kubectl handler, and denies the request',
      'Fix: if an admission policy is named above, exempt the CoreDNS Deployment from it. Otherwise make that role an administrator of the cluster again.');
  }
  if (status === 403) {
    return failure('failed at the authorisation step: it knows the role of the CoreDNS function, and denies the request',
      'Fix: restore that role\'s access policy, or its Role and RoleBinding in kube-system. If an admission policy is named above, exempt the CoreDNS Deployment from it.');
  }
  return isRejection
    ? failure('rejected the request', 'Fix: if an admission policy is named above, exempt the CoreDNS Deployment from it.')
    : failure('accepted a connection, but then kept failing', 'Fix: check the health of the cluster and of its admission webhooks, then deploy again.');
}
