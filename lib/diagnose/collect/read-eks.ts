// Reads what EKS itself knows of a cluster. Its lists give only names, so each item takes a call of its own.
import * as eks from '@aws-sdk/client-eks';
import { Calls } from './calls';
import { latestBy } from '../../util/collections';
import { Workload } from '../kubernetes-model';
import { Addon, Association, ClusterFacts, Group, Issue, FargateProfile, Role } from '../model';
import { ReadAction } from './permissions';
import { allPages } from '../../aws/sdk';
import { imageOfAmiType } from '../../cluster/boot/fit';

export const timeOf = (date: Date | undefined): number => date?.getTime() ?? 0;

const issuesOf = (health: { issues?: { code?: string; message?: string; resourceIds?: string[] }[] } | undefined): Issue[] =>
  (health?.issues ?? []).map(({ code = 'Unknown', message = '', resourceIds }) => ({ code, message, resourceIds }));

/** Throws a `DescribeFailure`. */
export async function readClusterFacts(calls: Calls, name: string, region: string): Promise<ClusterFacts> {
  const cluster = await calls.require('eks:DescribeCluster', async () =>
    (await calls.eks.send(new eks.DescribeClusterCommand({ name }))).cluster ?? Promise.reject(new Error('the answer holds no cluster')));
  const { resourcesVpcConfig: vpc = {}, endpoint, computeConfig, kubernetesNetworkConfig } = cluster;
  const { remoteNodeNetworks = [], remotePodNetworks = [] } = cluster.remoteNetworkConfig ?? {};
  const certificateAuthority = cluster.certificateAuthority?.data;
  return {
    name,
    region,
    account: cluster.arn?.split(':')[4] ?? '',
    partition: cluster.arn?.split(':')[1] ?? 'aws',
    version: cluster.version ?? 'unknown',
    status: cluster.status ?? 'UNKNOWN',
    createdAt: timeOf(cluster.createdAt),
    issues: issuesOf(cluster.health),
    api: endpoint && certificateAuthority ? { endpoint, certificateAuthority } : undefined,
    // A cluster from before access entries has no such setting.
    authenticationMode: cluster.accessConfig?.authenticationMode ?? 'CONFIG_MAP',
    vpcId: vpc.vpcId ?? '',
    controlPlane: {
      subnetIds: vpc.subnetIds ?? [],
      clusterGroupId: vpc.clusterSecurityGroupId ?? 'the cluster security group',
      otherGroupIds: vpc.securityGroupIds ?? [],
      privateAccess: vpc.endpointPrivateAccess,
      publicAccess: vpc.endpointPublicAccess,
      publicCidrs: vpc.publicAccessCidrs ?? [],
    },
    autoMode: computeConfig?.enabled ? { pools: computeConfig.nodePools ?? [], roleArn: computeConfig.nodeRoleArn } : undefined,
    hasHybridNodes: remoteNodeNetworks.length > 0,
    remoteCidrs: [...remoteNodeNetworks, ...remotePodNetworks].flatMap(({ cidrs = [] }) => cidrs),
    isIpv6: kubernetesNetworkConfig?.ipFamily === 'ipv6',
    serviceCidr: kubernetesNetworkConfig?.serviceIpv4Cidr,
    issuer: cluster.identity?.oidc?.issuer?.replace('https://', ''),
  };
}

/** EKS spells the token of a page in lower case. */
async function listNames(calls: Calls, permission: ReadAction, call: (nextToken: string | undefined) => Promise<[string[]?, string?]>) {
  const pages = await calls.ask(permission, () => allPages(async ({ NextToken }) => {
    const [names = [], nextToken] = await call(NextToken);
    return { names, NextToken: nextToken };
  }));
  return pages?.flatMap(({ names }) => names);
}

export interface Described<T> {
  /** Absent if the names could not be listed. An item that was deleted after the listing is left out. */
  readonly items?: T[];
  /** The names that could not be described. */
  readonly failed: string[];
}

export const isWhole = ({ items, failed }: Described<unknown>): boolean => items !== undefined && failed.length === 0;

async function describeEach<T>(names: string[] | undefined, describe: (name: string) => Promise<T | null | undefined>): Promise<Described<T>> {
  if (!names) return { failed: [] };
  const items = await Promise.all(names.map(describe));
  return { items: items.flatMap((item) => item ?? []), failed: names.filter((_, index) => items[index] === undefined) };
}

export const listClusters = (calls: Calls): Promise<string[] | undefined> => listNames(calls, 'eks:ListClusters', (nextToken) =>
  calls.eks.send(new eks.ListClustersCommand({ nextToken })).then((page) => [page.clusters, page.nextToken]));

/** A managed node group, before its instances are known. */
export interface ManagedGroup extends Omit<Group, 'members'> {
  readonly scalingGroupNames: string[];
  /** Whether the user gave a launch template, whose security groups may replace the cluster's. */
  readonly hasOwnTemplate: boolean;
}

const EFFECTS: Record<string, string | undefined> = { NO_SCHEDULE: 'NoSchedule', NO_EXECUTE: 'NoExecute' };

export async function readManagedGroups(calls: Calls, clusterName: string): Promise<Described<ManagedGroup>> {
  const names = await listNames(calls, 'eks:ListNodegroups', (nextToken) =>
    calls.eks.send(new eks.ListNodegroupsCommand({ clusterName, nextToken })).then((page) => [page.nodegroups, page.nextToken]));
  return describeEach(names, (nodegroupName) => calls.ask('eks:DescribeNodegroup', async (): Promise<ManagedGroup> => {
    const { nodegroup: group = {} } = await calls.eks.send(new eks.DescribeNodegroupCommand({ clusterName, nodegroupName }));
    const image = imageOfAmiType(group.amiType ?? '');
    return {
      kind: 'managed',
      id: nodegroupName,
      name: `node group "${nodegroupName}"`,
      status: group.status,
      issues: issuesOf(group.health),
      createdAt: timeOf(group.createdAt),
      desired: group.scalingConfig?.desiredSize,
      subnetIds: group.subnets ?? [],
      taints: (group.taints ?? []).flatMap(({ key = '', value = '', effect = '' }) => (EFFECTS[effect] ? [{ key, value, effect: EFFECTS[effect] }] : [])),
      labelKeys: Object.keys(group.labels ?? {}),
      image,
      isBootedByEks: image !== undefined,
      roleArn: group.nodeRole,
      scalingGroupNames: (group.resources?.autoScalingGroups ?? []).flatMap(({ name }) => name ?? []),
      hasOwnTemplate: group.launchTemplate !== undefined,
    };
  }));
}

export async function readProfiles(calls: Calls, clusterName: string): Promise<Described<FargateProfile>> {
  const names = await listNames(calls, 'eks:ListFargateProfiles', (nextToken) =>
    calls.eks.send(new eks.ListFargateProfilesCommand({ clusterName, nextToken })).then((page) => [page.fargateProfileNames, page.nextToken]));
  return describeEach(names, (fargateProfileName) => calls.ask('eks:DescribeFargateProfile', async (): Promise<FargateProfile> => {
    const { fargateProfile: profile = {} } = await calls.eks.send(new eks.DescribeFargateProfileCommand({ clusterName, fargateProfileName }));
    return {
      id: fargateProfileName,
      name: `Fargate profile "${fargateProfileName}"`,
      status: profile.status ?? 'UNKNOWN',
      issues: issuesOf(profile.health),
      createdAt: timeOf(profile.createdAt),
      roleArn: profile.podExecutionRoleArn ?? '',
      subnetIds: profile.subnets ?? [],
      selectors: (profile.selectors ?? []).map(({ namespace = '', labels = {} }) => ({ namespace, labels })),
    };
  }));
}

export async function readAddons(calls: Calls, clusterName: string): Promise<Addon[] | undefined> {
  const names = await listNames(calls, 'eks:ListAddons', (nextToken) =>
    calls.eks.send(new eks.ListAddonsCommand({ clusterName, nextToken })).then((page) => [page.addons, page.nextToken]));
  const { items, failed } = await describeEach(names, (addonName) => calls.ask('eks:DescribeAddon', async (): Promise<Addon> => {
    const { addon = {} } = await calls.eks.send(new eks.DescribeAddonCommand({ clusterName, addonName }));
    return {
      name: addonName,
      status: addon.status ?? 'UNKNOWN',
      issues: issuesOf(addon.health),
      modifiedAt: timeOf(addon.modifiedAt ?? addon.createdAt),
      namespace: addon.namespaceConfig?.namespace,
      roleArn: addon.serviceAccountRoleArn,
      hasOwnRole: Boolean(addon.serviceAccountRoleArn || addon.podIdentityAssociations?.length),
      setsTolerations: addon.configurationValues?.includes('tolerations') ?? false,
    };
  }));
  return items && [...items, ...failed.map((name) => ({ name, issues: [], modifiedAt: 0, hasOwnRole: true, setsTolerations: true }))];
}

/** Only the description of an association has its role. */
export async function readAssociations(calls: Calls, clusterName: string, workloads: Workload[]): Promise<Association[] | undefined> {
  const accounts = latestBy(workloads.map(({ pod: { namespace }, serviceAccount }) => ({ namespace, serviceAccount })), (one) => JSON.stringify(one));
  const found = await Promise.all(accounts.map(async (account): Promise<Association[] | undefined> => {
    const ids = await listNames(calls, 'eks:ListPodIdentityAssociations', async (nextToken) => {
      const page = await calls.eks.send(new eks.ListPodIdentityAssociationsCommand({ clusterName, ...account, nextToken }));
      return [page.associations?.flatMap(({ associationId }) => associationId ?? []), page.nextToken];
    });
    return ids && Promise.all(ids.map(async (associationId) => {
      const answer = await calls.ask('eks:DescribePodIdentityAssociation', () =>
        calls.eks.send(new eks.DescribePodIdentityAssociationCommand({ clusterName, associationId })));
      return { ...account, roleArn: answer?.association?.roleArn, hasTargetRole: Boolean(answer?.association?.targetRoleArn) };
    }));
  }));
  return found.includes(undefined) ? undefined : found.flatMap((some) => some ?? []);
}

/** The ARNs that have an access entry. In mode CONFIG_MAP there are none, and EKS would refuse the call. */
export async function listAccessEntries(calls: Calls, { name: clusterName, authenticationMode }: ClusterFacts): Promise<string[] | undefined> {
  return authenticationMode === 'CONFIG_MAP' ? [] : listNames(calls, 'eks:ListAccessEntries', (nextToken) =>
    calls.eks.send(new eks.ListAccessEntriesCommand({ clusterName, nextToken })).then((page) => [page.accessEntries, page.nextToken]));
}

export function readAccessEntry(calls: Calls, clusterName: string, principalArn: string): Promise<Role['entry']> {
  return calls.ask('eks:DescribeAccessEntry', async () => {
    const { accessEntry } = await calls.eks.send(new eks.DescribeAccessEntryCommand({ clusterName, principalArn }));
    return { principalArn, type: accessEntry?.type ?? 'STANDARD', createdAt: timeOf(accessEntry?.createdAt) };
  });
}
