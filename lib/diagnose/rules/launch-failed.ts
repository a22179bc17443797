import { Finding, fix, Fix, Result, ruledOut } from '../../findings/finding';
import { allOf } from '../../findings/fixes/audience';
import { namesOf } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { groupBy, unique } from '../../util/collections';
import { lacksInstances, launchIssuesOf } from '../groups';
import { Group, LiveCluster } from '../model';
import { quoted, reportsOf, sentence } from '../phrases';
import { launchSymptom } from '../symptoms/symptom';

/** No instance launches, for the reason that Auto Scaling or EKS gives. A failure counts only while the group lacks instances. */
export const launchFailed: Rule<LiveCluster> = { id: 'launch-failed', check };

/** The first row whose pattern matches AWS's words names the cause. */
const CAUSES: Record<string, [RegExp, string]> = {
  'KMS key': [
    /KMS|Client\.InternalError/,
    'enable the KMS key of the volumes, and let the role AWSServiceRoleForAutoScaling use it and create grants on it in the key\'s policy',
  ],
  'public address': [
    /Ec2SubnetInvalidConfiguration/,
    'turn on MapPublicIpOnLaunch for the public subnets of the group, or use private subnets, and then create the group again',
  ],
  'IPv6 address': [/Ipv6Assignment/, 'turn on AssignIpv6AddressOnCreation for the subnets of the group, and then create the group again'],
  'free addresses': [/FreeAddresses|free addresses/i, 'free some addresses in the subnets of the group, or give it larger subnets'],
  'quota': [/LimitExceeded|InstanceCountExceeded|quota|vCPU/i, 'ask for a higher limit in Service Quotas, or choose fewer or smaller instances'],
  'capacity': [/capacity|Unsupported|not supported|InstanceType/i, 'give the group more instance types, or subnets in other Availability Zones'],
  'permission': [
    /not authorized|Unauthorized/i,
    'let Auto Scaling call ec2:RunInstances and iam:PassRole with this launch template, also in the organisation\'s policies',
  ],
  'missing resource': [/NotFound|not exist|Invalid IAM/i, 'restore what is missing, or give the group a launch template that does without it'],
};

interface FailedLaunch {
  readonly group: Group;
  readonly key: string;
  readonly reasons: string[];
  readonly fix: Fix;
}

function check({ groups }: LiveCluster): Result[] {
  const full = groups.filter((group) => group.desired && !lacksInstances(group));
  const failures = groups.filter((group) => lacksInstances(group) && !group.pool).flatMap(failureOf);
  return [...groupBy(failures, ({ key }) => key).map(describe), ...ruledOut(full, `The instances of ${namesOf(full)} have launched.`)];
}

function failureOf(group: Group): FailedLaunch[] {
  const { name, launchError, scalingGroup } = group;
  if (scalingGroup?.isLaunchSuspended) {
    const resume = ['aws', 'autoscaling', 'resume-processes', `--auto-scaling-group-name=${scalingGroup.name}`, '--scaling-processes', 'Launch'];
    return [{ group, key: 'suspended', reasons: [`the Auto Scaling process Launch is suspended for ${name}`], fix: fix('resume that process', resume) }];
  }
  const issues = launchIssuesOf(group);
  const reasons = reportsOf(name, issues);
  if (launchError) reasons.push(`Auto Scaling says of the latest launch in ${name}: ${quoted(launchError)}`);
  if (reasons.length === 0) return [];
  const words = [...issues.flatMap(({ code, message }) => [code, message]), launchError].join(' ');
  const [key, [, edit]] = Object.entries(CAUSES).find(([, [pattern]]) => pattern.test(words)) ?? [`other ${words}`, [undefined, 'correct what that reason names']];
  return [{ group, key, reasons, fix: fix(edit) }];
}

function describe(failures: FailedLaunch[]): Finding {
  const groups = failures.map(({ group }) => group);
  return {
    rule: 'launch-failed',
    key: failures[0].key,
    headline: sentence(`${namesOf(groups)} cannot launch ${groups.some(({ members }) => members.length > 0) ? 'more' : 'any'} instances`),
    causes: unique(failures.flatMap(({ reasons }) => reasons)).map((text) => ({ text })),
    fixes: [allOf(failures.map((failure) => failure.fix))],
    explains: groups.map(launchSymptom),
  };
}
