import { lead, remark, Result, ruledOut } from '../../findings/finding';
import { Rule } from '../../findings/rule';
import { vpcDns as sharedRule } from '../../findings/rules/vpc-dns';
import { stateOf } from '../coredns';
import { isFailing } from '../groups';
import { Group, LiveCluster } from '../model';
import { nodeSymptom, symptomsOfProfile } from '../symptoms/symptom';

/** The VPC has a DNS attribute off. Where nodes work all the same, as with a resolver of the company's own, that is only a remark. */
export const vpcDns: Rule<LiveCluster> = { id: 'vpc-dns', check };

/** A node that joined, and fails beside Ready ones, has a trouble of its own. */
const failsAsAWhole = ({ members }: Group) => members.some(({ state }) => state === 'absent') || !members.some(({ state }) => state === 'ready');

function check(cluster: LiveCluster): Result[] {
  const { network, groups, profiles = [] } = cluster;
  if (!network) return [];
  const subjects = [...groups, ...profiles];
  const [finding] = sharedRule.check({ network });
  if (!finding) {
    const results = network.dnsSupport && network.dnsHostnames ? ruledOut(subjects, 'The VPC has DNS support and DNS hostnames on.') : [];
    if (network.customResolver) results.push(lead(subjects, 'The DHCP options may name other DNS servers than Amazon\'s, whose answers were not checked.'));
    return results;
  }

  const somethingWorks = groups.some(({ members }) => members.some(({ state }) => state === 'ready' || state === 'presumed'))
    || profiles.some((profile) => stateOf(profile, cluster) === 'working');
  const members = groups.filter(failsAsAWhole).flatMap((group) => group.members).filter((member) => !somethingWorks || isFailing(member));
  const stalled = profiles.filter((profile) => !somethingWorks || stateOf(profile, cluster) === 'failing');
  return [{
    ...finding,
    explains: [...members.map(nodeSymptom), ...stalled.flatMap((profile) => symptomsOfProfile(profile, cluster))],
    unlessNeeded: somethingWorks ? [remark(`${finding.headline} Nodes have joined all the same.`)] : undefined,
  }];
}
