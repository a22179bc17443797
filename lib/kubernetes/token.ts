import { Sha256 } from '@aws-crypto/sha256-js';
import { partition } from '@aws-sdk/core/client';
import { SignatureV4, SignatureV4Init } from '@smithy/signature-v4';

export type Signer = Pick<SignatureV4Init, 'credentials'> & { readonly region: string };

/**
 * Makes an EKS bearer token, which is a presigned call of STS GetCallerIdentity. The control plane makes the call, so we need no path
 * to STS. The token is good for 15 minutes, whatever its `X-Amz-Expires`.
 * https://github.com/kubernetes-sigs/aws-iam-authenticator#api-authorization-from-outside-a-cluster
 */
export async function signToken(clusterName: string, { region, credentials }: Signer, signingDate = new Date()): Promise<string> {
  const hostname = `sts.${region}.${partition(region).dnsSuffix}`;
  const { query } = await new SignatureV4({ service: 'sts', region, credentials, sha256: Sha256 }).presign({
    method: 'GET',
    protocol: 'https:',
    hostname,
    path: '/',
    query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
    headers: { 'host': hostname, 'x-k8s-aws-id': clusterName },
  }, { expiresIn: 60, signingDate });
  const url = `https://${hostname}/?${new URLSearchParams(query as Record<string, string>)}`;
  return `k8s-aws-v1.${Buffer.from(url).toString('base64url')}`;
}
