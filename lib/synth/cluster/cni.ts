// Whether a group of nodes gets a CNI. Without one, its nodes never become Ready.
import { installedIn } from './installed';
import { ClusterSite, existenceOf, kubectlMentioning, membersOf, setting, unseenUsersOf } from './sites';
import { NodeGroup } from '../../cluster/contents';
import { SOFTWARE } from '../../cluster/software';
import { Answer, any } from '../../network/answer';
import { orderOf } from '../deploy/order';
import { Resource } from '../template/model';
import { flag } from '../template/value';

/** Whether EKS installs its CNI, kube-proxy and CoreDNS when it creates the cluster. The result is absent if unknown. */
export const startsWithDefaultAddons = ({ resource }: ClusterSite): boolean | undefined =>
  resource && flag(setting(resource, 'BootstrapSelfManagedAddons'), true);

export function cniOf(group: Resource, site: ClusterSite): Pick<NodeGroup, 'hasCni' | 'lateCnis'> {
  const { resource: cluster } = site;
  // AWS does not say what a cluster in Auto Mode starts with if the template leaves that open.
  const isInAutoMode = cluster !== undefined && flag(setting(cluster, 'ComputeConfig', 'Enabled'), false) !== false;
  const startsWithCni = startsWithDefaultAddons(site);
  if (!cluster || (startsWithCni && !isInAutoMode)) return { hasCni: 'yes', lateCnis: [] };

  // CloudFormation waits until the nodes of a managed group are Ready. It does not wait for those of an Auto Scaling group.
  const isAwaited = group.type === 'AWS::EKS::Nodegroup' && group.get('ScalingConfig', 'DesiredSize') !== '0';
  const sources = cniSourcesIn(site);
  const late = sources.filter(({ resource }) => isAwaited && orderOf(site.template.app).waitsFor(resource, group));
  return {
    hasCni: any([startsWithCni === false ? 'no' : 'maybe', ...sources.filter((source) => !late.includes(source)).map(({ isCni }) => isCni)]),
    lateCnis: late.filter(({ isCni }) => isCni === 'yes').map(({ resource: { id, name } }) => ({ id, name })),
  };
}

/** Whether the nodes have the VPC CNI and nothing that serves the addresses of Services. Other CNIs can do without kube-proxy. */
export function lacksKubeProxy(site: ClusterSite): boolean {
  const hasNodes = membersOf(site, 'nodeGroup').length + membersOf(site, 'autoScalingGroup').length > 0;
  if (!hasNodes || startsWithDefaultAddons(site) !== false) return false;
  const cnis = installedIn(site).filter(({ software }) => software?.provides === 'cni');
  const hasKubeProxy = installedIn(site).some(({ name }) => name === 'kube-proxy') || kubectlMentioning(site, /kube-proxy/).length > 0;
  return cnis.length > 0 && cnis.every(({ software }) => software === SOFTWARE.vpcCni) && !hasKubeProxy;
}

/** A chart that we do not know may be a CNI, and so may an add-on from another vendor, whose name has an underscore. */
function cniSourcesIn(site: ClusterSite): { resource: Resource; isCni: Answer }[] {
  const installed = installedIn(site);
  const known = installed.filter(({ software }) => software?.provides === 'cni');
  const unknown = installed.filter(({ software, kind, name }) => !software && (kind === 'chart' || !/^[a-z\d-]+$/.test(name)));
  const others = [...unknown.map(({ resource }) => resource), ...kubectlMentioning(site, /"kind":"DaemonSet"|^\P{L}+$/u), ...unseenUsersOf(site)];
  return [
    ...known.map(({ resource }) => ({ resource, isCni: existenceOf(resource, site) })),
    ...others.map((resource) => ({ resource, isCni: 'maybe' as const })),
  ];
}
