import { DescribeClusterCommand, EKSClient } from '@aws-sdk/client-eks';
import { briefly, FAIL_FAST } from './limits';

const eks = new EKSClient(FAIL_FAST);

export async function describeCertificateAuthority(name: string): Promise<string> {
  const { cluster } = await eks.send(new DescribeClusterCommand({ name }), briefly());
  if (!cluster?.certificateAuthority?.data) throw new Error('EKS gave no CA for the cluster');
  return cluster.certificateAuthority.data;
}
