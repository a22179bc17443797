// Where aws-auth is the only way into a cluster, the worker acts as the role that stock CDK's kubectl handler uses. That role created
// the cluster, so it needs no mapping. To add one for the worker would erase the mappings that were made outside CDK.
import { Aws, FailedInvocation } from './aws';
import { messageOf } from './step';

/** Returns the token, or why the worker cannot run without one. */
export async function signAsKubectl(roleArn: string, clusterName: string, aws: Aws): Promise<string | FailedInvocation> {
  try {
    return await aws.signTokenAs(roleArn, clusterName);
  } catch (error) {
    if ((error as Error).name === 'AccessDenied') {
      return {
        ran: false,
        problem: 'untrusted',
        reason: `the preflight responder may not assume ${roleArn}, the role of the kubectl handler (${messageOf(error)})`,
        advice: 'Fix: let the trust policy of that role allow sts:AssumeRole for the role of the responder, and let no permissions boundary or SCP deny that call.',
      };
    }
    return {
      ran: false,
      problem: 'sts',
      reason: `the preflight responder got no session of ${roleArn} from STS (${messageOf(error)})`,
      advice: 'Fix: if the responder runs in the VPC, give its subnets a path to sts: a NAT gateway, or an endpoint that admits its security group.',
    };
  }
}
