import * as path from 'node:path';
import { Duration, Validations } from 'aws-cdk-lib';
import { IRole } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { ILogGroup } from 'aws-cdk-lib/aws-logs';
import { Construct, IConstruct } from 'constructs';

/** Where a function runs. It holds IDs, so that a function can be pinned to a subnet that the app knows only by its ID. */
export type Placement = lambda.CfnFunction['vpcConfig'];

const RUNTIME = lambda.Runtime.NODEJS_24_X;

export interface HandlerProps {
  /** The folder under assets/ that the build bundles it into. */
  readonly asset: 'responder' | 'coredns' | 'probe';
  readonly description: string;
  readonly role: IRole;
  readonly logGroup: ILogGroup;
  readonly timeout: Duration;
  /** Absent: the function runs outside any VPC, unless a property injector puts it in one. */
  readonly placement: Placement;
  readonly environment?: Record<string, string>;
}

export function handler(scope: Construct, id: string, { asset, placement, environment = {}, ...props }: HandlerProps): lambda.Function {
  const code = lambda.Code.fromAsset(path.join(__dirname, '..', '..', '..', 'assets', asset));
  const fn = new lambda.Function(scope, id, { ...props, code, handler: 'index.handler', runtime: RUNTIME, memorySize: 256 });
  // As a prop, our variables would replace those that a property injector supplies.
  Object.entries(environment).forEach(([name, value]) => fn.addEnvironment(name, value));
  configureFunction(fn, placement);
  return fn;
}

/** The L1 of the one function under the construct. */
export const cfnFunctionIn = (scope: IConstruct): lambda.CfnFunction =>
  scope.node.findAll().filter((child) => child instanceof lambda.CfnFunction)[0];

/** Works on the L1, so that it also reaches the function inside a `cr.Provider`. */
export function configureFunction(scope: IConstruct, placement: Placement): void {
  const fn = cfnFunctionIn(scope);
  fn.vpcConfig = placement ?? fn.vpcConfig;
  fn.runtime = RUNTIME.name;
  if (cdkListsNewerRuntime()) {
    Validations.of(fn).acknowledge({
      id: 'AwsSolutions-L1',
      reason: `This function must run in every Region, and ${RUNTIME.name} is the newest runtime known to be in all of them.`,
    });
  }
}

const cdkListsNewerRuntime = () => lambda.Runtime.ALL.some(({ name }) => /^nodejs\d\d\.x$/.test(name) && name > RUNTIME.name);
