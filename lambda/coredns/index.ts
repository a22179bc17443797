// The CoreDNS worker. It may run inside the VPC, and connects to nothing but the Kubernetes API.
import { deadlineOf, parseRequest, WorkerAnswer } from './contract';
import { perform } from './tasks';
import { HttpsClient } from '../../lib/kubernetes/client';
import { apiTarget } from '../../lib/kubernetes/connection';
import { signToken } from '../../lib/kubernetes/token';
import { SYSTEM_CLOCK } from '../../lib/util/clock';

export async function handler(input: unknown): Promise<WorkerAnswer> {
  const request = parseRequest(input);
  const deadline = deadlineOf(request, SYSTEM_CLOCK);

  // Lambda sets these four variables: https://docs.aws.amazon.com/lambda/latest/dg/configuration-envvars.html#configuration-envvars-runtime
  const { AWS_REGION, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN } = process.env;
  const credentials = { accessKeyId: AWS_ACCESS_KEY_ID!, secretAccessKey: AWS_SECRET_ACCESS_KEY!, sessionToken: AWS_SESSION_TOKEN };
  const client = new HttpsClient({
    target: apiTarget(request.apiEndpoint, request.certificateAuthority),
    deadline,
    signToken: async () => request.token ?? signToken(request.clusterName, { region: AWS_REGION!, credentials }),
  });
  try {
    return await perform(request, { client, isGivenToken: request.token !== undefined, deadline, log: console.log });
  } finally {
    client.close();
  }
}
