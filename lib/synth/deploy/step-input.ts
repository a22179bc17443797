// A step's input is JSON text, in which CloudFormation fills in the physical IDs.
import { Aws, Fn } from 'aws-cdk-lib';
import { DeployOrder } from './order';
import { referencesIn } from './references';
import { Cluster } from '../../cluster/model';
import { writeStepInput } from '../../formats/step-input/write';
import { AppView } from '../../formats/steps/app-view';
import { CLUSTER_GROUP } from '../../formats/steps/properties';
import { ANYTHING, replaceSymbols } from '../../network/unknown-text';
import { ClusterSite, isOptional } from '../cluster/sites';
import { givenSubnetIds, isListToken } from '../given-subnets';
import { Resource } from '../template/model';
import { evaluateId } from '../vpc/imported';

/** For a subnet's ID in the model, the token by which a step can refer to that subnet. */
export type SubnetTokens = Map<string | undefined, string>;

/**
 * A step only repeats references that its template makes whenever the cluster exists. Any other reference could name something that a
 * condition leaves out, or make a cycle between stacks. The step is made to wait for each subnet to which it may refer.
 */
export function subnetTokensFor(step: Resource, site: ClusterSite, order: DeployOrder): SubnetTokens {
  const { template, resource, members } = site;
  const users = [resource ?? [], members].flat().filter((user) => user.template === template && !isOptional(user, site));
  const tokens: SubnetTokens = new Map();
  for (const token of new Set(users.flatMap((user) => givenSubnetIds(user.construct)))) {
    const json = template.render([token]);
    if (JSON.stringify(json).includes('"AWS::NoValue"')) continue;
    const targets = referencesIn(json, template).filter((target) => target.template.root === template.root);
    if (targets.some((target) => order.waitsFor(target, step))) continue;
    targets.forEach((target) => order.require(step, target));
    tokens.set(evaluateId(template, token), token);
  }
  return tokens;
}

/** A value for which there is no token stays unknown to the step. */
export function stepInputOf(cluster: Cluster, view: AppView, { template, resource }: ClusterSite, subnetTokens: SubnetTokens): string {
  const tokens = new Map([
    [template.region, Aws.REGION],
    [template.account, Aws.ACCOUNT_ID],
    [template.ref('AWS::URLSuffix') as string, Aws.URL_SUFFIX],
    [resource?.attribute('ClusterSecurityGroupId'), CLUSTER_GROUP],
    ...[...subnetTokens].map(([id, token]) => [id, isListToken(token) ? Fn.join(',', [token]) : token] as const),
  ]);
  return asAscii(replaceSymbols(JSON.stringify(writeStepInput(cluster, view)), (symbol) => tokens.get(symbol) ?? ANYTHING));
}

/** CloudFormation does not promise to keep characters outside ASCII as they are. */
const asAscii = (json: string) =>
  json.replace(/[\u007f-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
