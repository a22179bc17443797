import { DescribePatience, describeVpc, ec2Client } from '../../../lib/aws/describe';
import { DescribeFailure } from '../../../lib/aws/failure';
import { DescribedVpc } from '../aws';

export async function describeLiveVpc(vpcId: string, region: string, patience: DescribePatience): Promise<DescribedVpc> {
  const client = ec2Client({ region });
  try {
    return await describeVpc(client, vpcId, patience);
  } catch (error) {
    if (error instanceof DescribeFailure) return { failures: [error] };
    throw error;
  } finally {
    client.destroy();
  }
}
