// Stand-ins for the EKS resources of both CDK modules, which act on the lab's control plane.
import { Provision } from './stack';
import { LabCluster } from '../kubernetes/cluster';
import { COREDNS_PATH } from '../kubernetes/coredns';
import { Region } from '../network/region';

/** @param kubectl Whether to stand in for stock CDK's kubectl handler too. */
export function eksStandIns(region: Region, cluster: LabCluster | undefined, kubectl: boolean): Record<string, Provision> {
  const name = cluster?.name ?? 'lab';

  /** A resource that acts when it is created or updated. */
  const resource = (act: (properties: any, cluster: LabCluster) => unknown, attributes?: Record<string, string>): Provision => async (request) => {
    if (cluster && request.RequestType !== 'Delete') await act(request.ResourceProperties, cluster);
    return { physicalId: request.LogicalResourceId, attributes };
  };

  const controlPlane: Provision = async ({ RequestType, ResourceProperties }) => {
    if (cluster && RequestType === 'Create') {
      await cluster.reset();
      await cluster.installCoreDns();
      // Whoever creates a cluster administers it. In aws-eks that is the role that the kubectl handler assumes.
      const administrator = { PolicyArn: 'AmazonEKSClusterAdminPolicy', AccessScope: { Type: 'cluster' } };
      const { AssumeRoleArn } = ResourceProperties;
      if (AssumeRoleArn) await cluster.access.addEntry({ PrincipalArn: AssumeRoleArn, AccessPolicies: [administrator] });
    }
    const { endpoint, certificateAuthority } = region.api;
    const issuer = `oidc.eks.${region.name}.${region.urlSuffix}/id/0123456789ABCDEF`;
    // All that the cluster handler of aws-eks answers with.
    const attributes = {
      Name: name,
      Arn: region.arn('eks', `cluster/${name}`),
      Endpoint: endpoint,
      CertificateAuthorityData: certificateAuthority,
      ClusterSecurityGroupId: 'sg-0c1a55e7',
      EncryptionConfigKeyArn: '',
      OpenIdConnectIssuer: issuer,
      OpenIdConnectIssuerUrl: `https://${issuer}`,
    };
    return { physicalId: name, attributes };
  };

  return {
    'Custom::AWSCDK-EKS-Cluster': controlPlane,
    'AWS::EKS::Cluster': controlPlane,
    'Custom::AWSCDK-EKS-FargateProfile': resource(
      ({ Config }, { fargate }) => fargate.selectors.push(...Config.selectors),
      { fargateProfileArn: region.arn('eks', `fargateprofile/${name}/profile/0`) },
    ),
    'AWS::EKS::FargateProfile': resource(({ Selectors }, { fargate }) => fargate.selectors.push(...Selectors.map(selectorOf))),
    'AWS::EKS::AccessEntry': resource((entry, { access }) => access.addEntry(entry)),
    ...kubectl && {
      'Custom::AWSCDK-EKS-KubernetesResource': resource(({ Manifest }, { admin }) => Promise.all(JSON.parse(Manifest).map((object: any) => admin.apply(object)))),
      'Custom::AWSCDK-EKS-KubernetesPatch': async ({ RequestType, LogicalResourceId, ResourceProperties: { ApplyPatchJson, RestorePatchJson } }) => {
        await cluster?.admin.patch(COREDNS_PATH, JSON.parse(RequestType === 'Delete' ? RestorePatchJson : ApplyPatchJson));
        return { physicalId: LogicalResourceId };
      },
    },
  };
}

function selectorOf({ Namespace, Labels = [] }: any) {
  return { namespace: Namespace, labels: Object.fromEntries(Labels.map(({ Key, Value }: any) => [Key, Value])) };
}
