import { EC2Client } from '@aws-sdk/client-ec2';
import { DescribePatience, describeVpc } from '../../../lib/aws/describe';
import { DescribeFailure } from '../../../lib/aws/failure';
import { briefClient } from '../../../lib/aws/sdk';
import { DescribedVpc } from '../aws';

export async function describeLiveVpc(vpcId: string, region: string, patience: DescribePatience): Promise<DescribedVpc> {
  const client = briefClient(EC2Client, region);
  try {
    return await describeVpc(client, vpcId, patience);
  } catch (error) {
    if (error instanceof DescribeFailure) return { failures: [error] };
    throw error;
  } finally {
    client.destroy();
  }
}
