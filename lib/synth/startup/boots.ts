// Reads the image and the user data of each group of nodes.
import { named } from './named';
import { DEFAULT_SERVICE_CIDRS, dnsAddressOf } from '../../cluster/boot/dns-address';
import { fitOf, fitOfAddition, Image, imageOfAmiType, JoinSettings } from '../../cluster/boot/fit';
import { fitWhateverTheValues, textWithSymbols, withValues } from '../../cluster/boot/unknown-values';
import { mentionsKubernetes, UserData } from '../../cluster/boot/user-data';
import { NodeBoot } from '../../cluster/startup';
import { symbolsIn } from '../../network/unknown-text';
import { isManaged, Launch, readLaunch } from '../cluster/launch';
import { ClusterSite, membersOf, setting, TYPES } from '../cluster/sites';
import { AppIndex, Resource } from '../template/model';
import { cidr, entries, known, text } from '../template/value';

export const nodeGroupsOf = (site: ClusterSite): Resource[] =>
  [...membersOf(site, 'nodeGroup'), ...membersOf(site, 'autoScalingGroup')].filter(({ isUnreadable }) => !isUnreadable);

export const isMadeByCluster = ({ construct }: Resource, { anchor }: ClusterSite): boolean => construct.node.scope?.node.scope === anchor;

export const readBoots = (site: ClusterSite): NodeBoot[] => nodeGroupsOf(site).map((group) => readBoot(group, site));

function readBoot(group: Resource, site: ClusterSite): NodeBoot {
  const launch = readLaunch(group);
  const isBootedByEks = isManaged(group) && launch.imageId === undefined;
  const { image, imageParameter } = imageOf(group, launch);
  const { userData, cluster } = withClusterValues(launch.userData, site);
  const judge = (some: UserData) => (isBootedByEks ? fitOfAddition : fitOf)(some, image, cluster);
  return {
    group: named(group),
    isManaged: isManaged(group),
    launch: launch.source && named(launch.source),
    image,
    imageParameter,
    isBootedByEks,
    labelKeys: entries(group.get('Labels')).map(([key]) => key),
    fit: userData && fitWhateverTheValues(userData, judge),
    isEmpty: userData?.text.trim() === '',
    dnsAddress: userData && !isBootedByEks ? dnsAddressOf(userData, image) : undefined,
    serviceCidrs: serviceCidrsOf(site),
    isMadeByCluster: isMadeByCluster(group, site),
  };
}

function serviceCidrsOf({ resource }: ClusterSite): string[] {
  if (!resource || (setting(resource, 'KubernetesNetworkConfig', 'IpFamily') ?? 'ipv4') !== 'ipv4') return [];
  const given = setting(resource, 'KubernetesNetworkConfig', 'ServiceIpv4Cidr');
  return given === undefined ? DEFAULT_SERVICE_CIDRS : [cidr(given) ?? []].flat();
}

/** The parameters in which AWS publishes its images. The first group of each is the Kubernetes version. */
const IMAGE_PARAMETERS: [RegExp, Image][] = [
  [/\/aws\/service\/eks\/optimized-ami\/([^/]+)\/amazon-linux-2023\/[\w/.-]+/, 'al2023'],
  [/\/aws\/service\/eks\/optimized-ami\/([^/]+)\/amazon-linux-2(?:-\w+)?\/[\w/.-]+/, 'al2'],
  [/\/aws\/service\/bottlerocket\/aws-k8s-([^/-]+)[\w/.-]+/, 'bottlerocket'],
  [/\/aws\/service\/ami-windows-latest\/[\w-]+EKS_Optimized-([^/]+)[\w/.-]+/, 'windows'],
];

export function imageOf(group: Resource, { imageId }: Launch): Pick<NodeBoot, 'image' | 'imageParameter'> {
  // The default of a managed group is Amazon Linux 2023 on every version that EKS still creates.
  if (isManaged(group) && imageId === undefined) return { image: imageOfAmiType(group.text('AmiType') ?? 'AL2023_') };
  // A dynamic reference and a parameter of the stack both have the name of the SSM parameter in their key.
  const source = group.template.app.symbols.meaningOf(text(imageId))?.key ?? text(imageId) ?? '';
  const found = IMAGE_PARAMETERS.flatMap(([pattern, image]) => {
    const [name, version] = pattern.exec(source) ?? [];
    return name ? [{ image, imageParameter: { name, version } }] : [];
  });
  return found.length === 1 ? found[0] : {};
}

/** Some tools put the cluster's tag on all that they make, such as the group of a bastion host. */
export const isMeantForNodes = (group: Resource, launch: Launch): boolean =>
  isManaged(group) || imageOf(group, launch).image !== undefined || (launch.userData !== undefined && mentionsKubernetes(launch.userData));

/** Values that tell one cluster of the app from another, and that the readers of user data take for real ones. */
function standInsFor(cluster: Resource, app: AppIndex): Required<JoinSettings> {
  const label = `cluster-${app.ofType(...TYPES.cluster).indexOf(cluster)}-of-the-app`;
  return { name: known(setting(cluster, 'Name')) ?? label, endpoint: `https://${label}.invalid`, certificateAuthority: Buffer.from(label).toString('base64') };
}

/**
 * Puts those values where the user data refers to a cluster. Text that is written out may have been copied from the deployed cluster, so
 * a setting is compared only if the template sets it, or if the user data refers to that of another cluster alone.
 */
function withClusterValues(given: UserData | undefined, site: ClusterSite): { userData?: UserData; cluster: JoinSettings } {
  const { resource, template: { app } } = site;
  if (!given) return { cluster: {} };
  const values = new Map<string, string>();
  const referredTo = { own: new Set<keyof JoinSettings>(), other: new Set<keyof JoinSettings>() };
  for (const symbol of symbolsIn(textWithSymbols(given))) {
    const owner = app.resource(symbol);
    if (!owner || !TYPES.cluster.includes(owner.type)) continue;
    const keys = { [owner.id]: 'name', [owner.attribute('Endpoint')]: 'endpoint', [owner.attribute('CertificateAuthorityData')]: 'certificateAuthority' } as const;
    const key = keys[symbol];
    if (!key) continue;
    values.set(symbol, standInsFor(owner, app)[key]);
    referredTo[owner === resource ? 'own' : 'other'].add(key);
  }
  const inDoubt = [...referredTo.other].filter((key) => !referredTo.own.has(key)).map((key) => [key, resource && standInsFor(resource, app)[key]]);
  return {
    userData: withValues(given, (symbol) => values.get(symbol) ?? symbol),
    cluster: { name: resource && known(setting(resource, 'Name')), ...Object.fromEntries(inDoubt) },
  };
}
