// What the construct really gives the CoreDNS step: its properties, and the permissions of its worker.
import { AuthenticationMode } from 'aws-cdk-lib/aws-eks';
import { COREDNS_TYPE } from '../../../lib/formats/steps/properties';
import { evaluate } from '../../lab/cloudformation/intrinsics';
import { TestApp } from '../../support/app';

export type AccessMode = keyof typeof AuthenticationMode;

const templates: Partial<Record<AccessMode, any>> = {};

function synthesize(mode: AccessMode) {
  const app = new TestApp();
  app.cluster({ authenticationMode: AuthenticationMode[mode] });
  return app.synth().templates.Main;
}

/** @param suffix Ends the name of every role. */
export function synthesized(mode: AccessMode, suffix: string) {
  const template = templates[mode] ??= synthesize(mode);
  const ref = (name: string) => (name === 'AWS::Partition' ? 'aws' : `${name}-${suffix}`);
  const resolve = (node: unknown) => evaluate(node, { template, ref, attribute: (id) => `arn:aws:iam::111122223333:role/${ref(id)}` });
  const ofType = (type: string) => Object.values<any>(template.Resources).filter(({ Type }) => Type === type).map(({ Properties }) => Properties);

  const [properties] = ofType(COREDNS_TYPE);
  return {
    properties: JSON.parse(JSON.stringify(resolve(properties), (_, value) => (['number', 'boolean'].includes(typeof value) ? String(value) : value))),
    roleArn: resolve(template.Resources[properties.WorkerArn['Fn::GetAtt'][0]].Properties.Role) as string,
    manifests: ofType('Custom::AWSCDK-EKS-KubernetesResource').flatMap(({ Manifest }) => JSON.parse(resolve(Manifest))),
    accessEntries: ofType('AWS::EKS::AccessEntry').map(resolve),
  };
}
