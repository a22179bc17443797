// What Lambda itself does with the role of a function.
import { Iam, NETWORK_INTERFACE_ACTIONS } from './iam';
import { Region } from '../network/region';

/** Why Lambda would refuse to put a function with this role in a VPC. It checks these permissions for all resources. */
export async function refusalOfVpc(iam: Iam, roleArn: string): Promise<string | undefined> {
  for (const action of NETWORK_INTERFACE_ACTIONS) {
    if (!await iam.allows(roleArn, { action, resource: '*' })) {
      return `The provided execution role does not have permissions to call ${action.replace('ec2:', '')} on EC2`;
    }
  }
  return undefined;
}

/** Lambda runs a function that may not write its log, and says nothing. So only the recorded denial shows it. */
export async function writeLog(iam: Iam, region: Region, roleArn: string, logGroup: string) {
  const resource = region.arn('logs', `log-group:${logGroup}:log-stream:0123456789abcdef`);
  for (const action of ['logs:CreateLogStream', 'logs:PutLogEvents']) await iam.allows(roleArn, { action, resource });
}
