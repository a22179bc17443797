import { CfnOutput, CfnResource } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { Resource } from '../template/model';

/** Puts our resources and our output under the cluster's condition, because they refer to the cluster or to each other. */
export function inheritCondition(scopes: IConstruct[], cluster: Resource | undefined): void {
  const name = cluster?.definition.Condition;
  const condition = name === undefined ? undefined : cluster?.template.conditionNamed(String(name));
  if (!condition) return;
  for (const construct of scopes.flatMap(({ node }) => node.findAll())) {
    if (CfnResource.isCfnResource(construct)) construct.cfnOptions.condition ??= condition;
    if (construct instanceof CfnOutput) construct.condition ??= condition;
  }
}
