// The probe function, which runs inside one subnet. It only makes TLS handshakes: it sends no request, calls no AWS API and judges nothing.
import tls from 'node:tls';
import { ProbeAnswer, ProbeRequest } from './contract';
import { checkConnection } from '../../lib/kubernetes/connection';
import { SYSTEM_WIRE } from '../../lib/kubernetes/wire';

// A post-quantum key share splits the ClientHello over two packets, and some Network Firewall rules then drop it
// although they allow the host. https://github.com/aws/amazon-vpc-cni-k8s/issues/3311
tls.DEFAULT_ECDH_CURVE = 'X25519:P-256:P-384:P-521';

export async function handler({ targets }: ProbeRequest): Promise<ProbeAnswer> {
  return { connections: await Promise.all(targets.map((target) => checkConnection(SYSTEM_WIRE, target, target.patienceMs))) };
}
