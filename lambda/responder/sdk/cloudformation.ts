import { CloudFormationClient, DescribeStackResourceCommand } from '@aws-sdk/client-cloudformation';
import { briefly, FAIL_FAST } from './limits';

const cloudFormation = new CloudFormationClient(FAIL_FAST);

export async function describeResourceStatus(StackName: string, LogicalResourceId: string): Promise<string | undefined> {
  try {
    const { StackResourceDetail } = await cloudFormation.send(new DescribeStackResourceCommand({ StackName, LogicalResourceId }), briefly());
    return StackResourceDetail?.ResourceStatus;
  } catch (error) {
    // ValidationError is how CloudFormation says that the stack has no such resource.
    if ((error as Error).name === 'ValidationError') return undefined;
    throw error;
  }
}
