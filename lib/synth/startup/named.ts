import { CustomResource } from 'aws-cdk-lib';
import { Named } from '../../network/model';
import { audienceOf, ownerOfKubectlResource } from '../cdk-internals';
import { Resource } from '../template/model';

/** A manifest or a chart goes by the construct that the user made, which is above its custom resource. */
export function named({ id, name, construct }: Resource): Named {
  const isOfCustomResource = construct.node.scope instanceof CustomResource;
  return { id, name: isOfCustomResource ? ownerOfKubectlResource(name) : name, audience: audienceOf(construct) };
}
