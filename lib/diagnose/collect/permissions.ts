// The read-only permissions that `diagnose` needs beside those that read a VPC, and what goes unchecked without each.
import { adviceOnAll } from '../../aws/advice';
import { DescribeFailure } from '../../aws/failure';
import { listed } from '../../findings/phrases';
import { DESCRIBE_ATTACHMENTS } from '../../formats/steps/describe-actions';
import { groupBy, unique } from '../../util/collections';

export const READ_ACTIONS = {
  'autoscaling:DescribeAutoScalingGroups': 'the Auto Scaling groups',
  'autoscaling:DescribeLaunchConfigurations': 'the launch configurations',
  'autoscaling:DescribeScalingActivities': 'the reasons for which instances do not launch',
  'ec2:DescribeImages': 'the images of the nodes',
  'ec2:DescribeInstanceAttribute': 'the user data of the nodes',
  'ec2:DescribeInstances': 'the instances',
  'ec2:DescribeLaunchTemplateVersions': 'the launch templates',
  'ec2:DescribeNetworkInterfaces': 'the network interfaces of pods',
  'ec2:GetConsoleOutput': 'the console output of the nodes',
  'eks:DescribeAccessEntry': 'the access entries',
  'eks:DescribeAddon': 'the add-ons',
  'eks:DescribeCluster': 'the cluster',
  'eks:DescribeFargateProfile': 'the Fargate profiles',
  'eks:DescribeNodegroup': 'the managed node groups',
  'eks:DescribePodIdentityAssociation': 'the roles that Pod Identity gives',
  'eks:ListAccessEntries': 'the access entries',
  'eks:ListAddons': 'the add-ons',
  'eks:ListClusters': 'the other clusters',
  'eks:ListFargateProfiles': 'the Fargate profiles',
  'eks:ListNodegroups': 'the managed node groups',
  'eks:ListPodIdentityAssociations': 'the Pod Identity associations',
  'iam:GetInstanceProfile': 'the roles of self-managed nodes',
  'iam:GetOpenIDConnectProvider': 'the OIDC provider of the cluster',
  'iam:GetRole': 'whether a role exists, and whom it trusts',
  'iam:SimulatePrincipalPolicy': 'the IAM permissions of nodes and pods',
  // IAM allows this call to everyone.
  'sts:GetCallerIdentity': 'who you are',
};

export type ReadAction = keyof typeof READ_ACTIONS;

function whatItShows({ permission, service, action }: DescribeFailure): string {
  if (permission in READ_ACTIONS) return READ_ACTIONS[permission as ReadAction];
  if (service !== 'ec2') return 'the private hosted zones and resolver rules';
  if (permission === DESCRIBE_ATTACHMENTS) return 'the attachments to transit gateways';
  return action === 'DescribeVpcs' ? 'the VPC, or any path in it' : 'a part of the VPC';
}

/** One sentence for each permission whose calls failed, and then one for each thing that the user can do about them. */
export function gapsOfFailures(failures: DescribeFailure[]): string[] {
  const gaps = groupBy(failures, ({ permission }) => permission).map((alike) => {
    const [{ permission }] = alike;
    const why = alike.every(({ kind }) => kind === 'denied')
      ? `the call was denied. It needs the permission ${permission}`
      : `${permission} failed (${listed(unique(alike.map(({ summary }) => summary)))})`;
    return `Could not check ${whatItShows(alike[0])}, because ${why}.`;
  });
  return [...gaps, ...adviceOnAll(failures)];
}
