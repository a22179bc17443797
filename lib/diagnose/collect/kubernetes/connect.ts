// Finds the way to the Kubernetes API: through HTTPS_PROXY where kubectl would take it, and otherwise directly.
import { createSecureContext } from 'node:tls';
import { PatientClient } from './patient-client';
import { AwsAccess } from '../../../aws/access';
import { DescribeFailure } from '../../../aws/failure';
import { ConnectionFailure, Target } from '../../../kubernetes/connection';
import { signToken } from '../../../kubernetes/token';
import { usesProxy } from '../../../transport/proxy-settings';
import { TunnelAgent } from '../../../transport/tunnel-agent';
import { ClusterFacts } from '../../model';

/** This is enough for two lost packets. An API that drops them all must not hold up the rest of the diagnosis for long. */
const CONNECT_MS = 4_000;

/** Behind a proxy there is no `failure` yet, because only the first calls show whether a tunnel opens. */
export async function connect(
  { name, region }: ClusterFacts, target: Required<Target>, access: AwsAccess,
): Promise<{ client: PatientClient; failure?: ConnectionFailure }> {
  const { deadline, caBundle } = access.options;
  const agent = usesProxy(target.host, target.port) ? new TunnelAgent({ host: createSecureContext({ ca: target.ca }), proxy: caBundle }) : undefined;
  const sign = () => signToken(name, { region, credentials: access.credentials.fetch }, new Date(access.now())).catch((error) => {
    throw new Error(`there are no credentials for a token: ${new DescribeFailure('sts', 'GetCallerIdentity', error).summary}`);
  });
  const client = new PatientClient({ target, deadline, agent, signToken: sign });
  if (agent) return { client };
  const connection = await client.connect(CONNECT_MS);
  return connection.ok ? { client } : { client, failure: connection };
}
