// The settings by which pods get other addresses than their hosts would give them, or resolve names in another way.
import { installedIn } from './installed';
import { settingOf } from './settings';
import { ClusterSite, kubectlMentioning, membersOf } from './sites';
import { podOfInstalled } from './workloads';
import { PodNetwork } from '../../cluster/contents';
import { PodTraits } from '../../cluster/selectors';
import { SOFTWARE } from '../../cluster/software';

const CUSTOM_NETWORKING = 'AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG';

const turnsItOn = (json: string) => json.includes(CUSTOM_NETWORKING) && !json.includes(`"${CUSTOM_NETWORKING}","value":"false"`);

export function readPodNetwork(site: ClusterSite): PodNetwork {
  const installed = installedIn(site);
  const mentions = (pattern: RegExp) => kubectlMentioning(site, pattern).length > 0;
  const otherCni = installed.find(({ software }) => software === SOFTWARE.otherCnis);
  const isCustomInValues = installed.some((cni) => cni.software === SOFTWARE.vpcCni && String(settingOf(cni, `env.${CUSTOM_NETWORKING}`)) === 'true');
  const isCustomInPatch = membersOf(site, 'kubectl').some((patch) => turnsItOn(patch.text('ApplyPatchJson') ?? ''));
  return {
    otherCni: otherCni && `${otherCni.kind} "${otherCni.name}"`,
    hasCustomNetworking: isCustomInValues || isCustomInPatch || mentions(/"kind":"ENIConfig"/),
    hasGroupPolicies: mentions(/"kind":"SecurityGroupPolicy"/),
    hasNodeLocalDns: mentions(/node-?local-?dns/),
  };
}

/** The chart and the add-on of the VPC CNI can make the ENIConfigs themselves. */
export function lacksEniConfig(site: ClusterSite): boolean {
  if (!readPodNetwork(site).hasCustomNetworking || kubectlMentioning(site, /"kind":"ENIConfig"/).length > 0) return false;
  return !installedIn(site).some((cni) => cni.software === SOFTWARE.vpcCni && String(settingOf(cni, 'eniConfig.create')) === 'true');
}

/** The pods of the charts that ask the VPC's resolver, as Karpenter's often do. */
export function readPodsWithoutCoreDns(site: ClusterSite): PodTraits[] {
  return installedIn(site).filter((chart) => {
    const setting = (path: string) => settingOf(chart, path);
    const needsCoreDns = chart.software?.needsCoreDns?.({ setting, version: chart.resource.text('Version'), usesIrsa: false });
    return chart.kind === 'chart' && (needsCoreDns === false || setting('dnsPolicy') === 'Default');
  }).map(podOfInstalled);
}
