import { admitsOutsiders } from '../../cluster/api-path';
import { Assessment, Path } from '../../cluster/assessment';
import { Outsider } from '../../cluster/contents';
import { subnetsIn } from '../../cluster/paths';
import { unique } from '../../util/collections';
import { fixesForDeadEnds } from '../fixes';
import { allOf, forCluster } from '../fixes/reader';
import { causeLines, consequence } from '../path-lines';
import { capitalized, fixLines, headlineAbout, listed } from '../phrases';
import { Case, pathRule } from '../rule';

/** The cluster's endpoint access settings shut a caller out of the Kubernetes API. */
export const apiUnreachable = pathRule({
  id: 'api-unreachable',
  destinations: ['api'],
  covers: ({ trace }) => trace.obstacle?.kind === 'no-route' || trace.obstacle?.kind === 'api-access',
  isEnforced: true,
  describe: (paths, assessment) => [
    ...headlineAbout(subnetsIn(paths), (subnets) => `${subnets} cannot reach the Kubernetes API.`),
    'Private access to the API is off, so callers in the VPC must use its public endpoint.',
    ...causeLines(paths),
    consequence(paths),
    ...fixLines([turnOnPrivateAccess(assessment), ...openThePublicPath(paths, assessment)]),
  ],
  findOthers: shutOutsiders,
});

const turnOnPrivateAccess = ({ cluster }: Assessment) => forCluster(cluster, {
  l2: 'turn private access on, with endpointAccess: EndpointAccess.PUBLIC_AND_PRIVATE',
  template: 'set ResourcesVpcConfig.EndpointPrivateAccess: true on the cluster',
  aws: 'turn on private access to the API endpoint of the cluster',
});

function openThePublicPath(paths: Path[], assessment: Assessment): string[] {
  const refusals = paths.flatMap(({ trace: { obstacle } }) => (obstacle?.kind === 'api-access' ? [obstacle.cause] : []));
  const deadEnds = paths.filter(({ trace }) => trace.obstacle?.kind === 'no-route');
  const routeFixes = deadEnds.length > 0 ? fixesForDeadEnds(deadEnds, assessment, []) : [];
  if (refusals.length === 0) return routeFixes;
  const addresses = listed(unique(refusals.flatMap(({ publicIps }) => publicIps ?? ['the public addresses of the callers'])));
  const allow = forCluster(assessment.cluster, {
    l2: `add ${addresses} to onlyFrom() in endpointAccess`,
    template: `add ${addresses} to ResourcesVpcConfig.PublicAccessCidrs`,
    aws: `add ${addresses} to the publicAccessCidrs of the cluster`,
  });
  return [allOf([allow, ...routeFixes.slice(0, 1)])];
}

function shutOutsiders(assessment: Assessment): Case[] {
  const { controlPlane, contents } = assessment.cluster;
  const outsiders = contents?.outsiders ?? [];
  if (!controlPlane || outsiders.length === 0 || admitsOutsiders(controlPlane) !== 'no') return [];
  const cause = controlPlane.publicAccess === false
    ? 'the API has no public endpoint'
    : `the public endpoint allows only ${listed(controlPlane.publicCidrs)}, and Lambda uses addresses of its own`;
  const openToAll = forCluster(assessment.cluster, {
    l2: 'set endpointAccess: EndpointAccess.PUBLIC_AND_PRIVATE, without onlyFrom()',
    template: 'set ResourcesVpcConfig.EndpointPublicAccess: true on the cluster, and remove its PublicAccessCidrs',
    aws: 'turn on public access to the API endpoint of the cluster, from 0.0.0.0/0',
  });
  const moveIn = [...controlPlane.privateAccess ? [] : [turnOnPrivateAccess(assessment)], ...outsiders.map(moveIntoVpc)];
  return [{
    lines: [
      'A function outside the VPC cannot reach the Kubernetes API.',
      `Cause: ${cause}.`,
      `${capitalized(listed(unique(outsiders.map(({ name }) => name))))} would time out, and the deployment would roll back.`,
      ...fixLines([allOf(moveIn), openToAll]),
    ],
  }];
}

function moveIntoVpc({ importedAt, module }: Outsider): string {
  if (importedAt === undefined) return 'include private subnets in vpcSubnets';
  return module === 'aws-eks'
    ? `give the import ${importedAt} the attributes vpc, kubectlPrivateSubnetIds, and kubectlSecurityGroupId with the cluster security group`
    : `give the import ${importedAt} a kubectlProvider that has privateSubnets, and the cluster security group in securityGroups`;
}
