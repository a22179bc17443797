import { admitsOutsiders } from '../../cluster/api-path';
import { Assessment } from '../../cluster/assessment';
import { Outsider } from '../../cluster/contents';
import { Finding, fix, Fix } from '../finding';
import { turnOnPrivateAccess } from '../fixes/api-access';
import { allOf, forCluster } from '../fixes/audience';
import { capitalized, listed, namesOf } from '../phrases';
import { Rule } from '../rule';

/** A function outside any VPC calls the Kubernetes API, whose public endpoint does not let it in. */
export const outsidersShutOut: Rule<Assessment, Finding> = { id: 'api-unreachable', check };

function check(assessment: Assessment): Finding[] {
  const { cluster } = assessment;
  const { controlPlane, contents } = cluster;
  const outsiders = contents?.outsiders ?? [];
  if (!controlPlane || outsiders.length === 0 || admitsOutsiders(controlPlane) !== 'no') return [];
  const cause = controlPlane.publicAccess === false
    ? 'the API has no public endpoint'
    : `the public endpoint allows only ${listed(controlPlane.publicCidrs)}, and Lambda uses addresses of its own`;
  const openToAll = forCluster(cluster, {
    l2: 'set endpointAccess: EndpointAccess.PUBLIC_AND_PRIVATE, without onlyFrom()',
    template: 'set ResourcesVpcConfig.EndpointPublicAccess: true on the cluster, and remove its PublicAccessCidrs',
  });
  const moveIn = outsiders.map(moveIntoVpc);
  if (!controlPlane.privateAccess) moveIn.unshift(turnOnPrivateAccess([], assessment));
  return [{
    rule: 'api-unreachable',
    key: 'outsiders',
    headline: 'A function outside the VPC cannot reach the Kubernetes API.',
    causes: [{ text: cause }],
    explanation: [`${capitalized(namesOf(outsiders))} would time out, and the deployment would roll back.`],
    fixes: [allOf(moveIn), openToAll],
  }];
}

function moveIntoVpc({ importedAt, module }: Outsider): Fix {
  if (importedAt === undefined) return fix('include private subnets in vpcSubnets');
  return fix(module === 'aws-eks'
    ? `give the import ${importedAt} the attributes vpc, kubectlPrivateSubnetIds, and kubectlSecurityGroupId with the cluster security group`
    : `give the import ${importedAt} a kubectlProvider that has privateSubnets, and the cluster security group in securityGroups`);
}
