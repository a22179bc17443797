import * as path from 'node:path';
import { Duration, Validations } from 'aws-cdk-lib';
import { Role } from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import { ILogGroup } from 'aws-cdk-lib/aws-logs';
import { Construct, IConstruct } from 'constructs';
import { addPermission, toLogTo } from './roles';

/** Where a function runs. It holds IDs, so that a function can be pinned to a subnet that the app knows only by its ID. */
export type VpcPlacement = lambda.CfnFunction['vpcConfig'];

const RUNTIME = lambda.Runtime.NODEJS_24_X;

export interface HandlerProps {
  /** The folder under assets/ that holds the function's bundled code. */
  readonly asset: 'responder' | 'coredns' | 'probe';
  readonly description: string;
  readonly role: Role;
  readonly logGroup: ILogGroup;
  readonly timeout: Duration;
  /** With no placement, the function runs outside any VPC, unless a property injector puts it in one. */
  readonly placement: VpcPlacement;
  readonly environment?: Record<string, string>;
}

export function handler(scope: Construct, id: string, { asset, placement, environment = {}, ...props }: HandlerProps): lambda.Function {
  const code = lambda.Code.fromAsset(path.join(__dirname, '..', '..', '..', 'assets', asset));
  const fn = new lambda.Function(scope, id, { ...props, code, handler: 'index.handler', runtime: RUNTIME, memorySize: 256 });
  // As a prop, our variables would replace those that a property injector supplies.
  Object.entries(environment).forEach(([name, value]) => fn.addEnvironment(name, value));
  configureFunction(fn, { placement, role: props.role, logGroup: props.logGroup });
  return fn;
}

/** The one function under the construct, such as that of a `cr.Provider`. */
export const functionIn = (scope: IConstruct): lambda.Function => scope.node.findAll().filter((child) => child instanceof lambda.Function)[0];

export const cfnFunctionOf = (fn: lambda.Function): lambda.CfnFunction => fn.node.defaultChild as lambda.CfnFunction;

/** Sets what the props of a `cr.Provider` cannot, and what a property injector must not change. */
export function configureFunction(l2: lambda.Function, { placement, role, logGroup }: Pick<HandlerProps, 'placement' | 'role' | 'logGroup'>): void {
  // A property injector may have chosen another log group, to which the role cannot yet write.
  if (l2.logGroup !== logGroup) addPermission(role, toLogTo(l2.logGroup));
  const fn = cfnFunctionOf(l2);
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
