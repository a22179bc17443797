// Deploys a synthesized app in a lab region. Functions and custom resources are real; other resources are stand-ins.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { authorized, PROTOCOLS } from './authorization';
import { assumeRole, describeCluster, describeStackResource, forwardTo, Session } from './aws-apis';
import { Answer, CustomResources, Request } from './custom-resources';
import { eksStandIns } from './eks';
import { refusalOfVpc, writeLog } from './execution-role';
import { Iam } from './iam';
import { Deployment, Provision, Provisioned, Stack } from './stack';
import { LabCluster } from '../kubernetes/cluster';
import { credentialsFor } from '../kubernetes/tokens';
import { LabFunction, RUNTIME_MODULES } from '../lambda-function';
import { MOTO_ACCOUNT } from '../moto';
import { LabEc2 } from '../moto-ec2';
import { deployNetwork } from '../moto-template';
import { Region } from '../network/region';
import { Faults, Subnet } from '../network/subnet';

/** One stack of a cloud assembly. */
export interface Artifact {
  readonly template: any;
  readonly templateFullPath: string;
}

export interface AccountOptions {
  /** Holds the network of the first template deployed. */
  readonly ec2: LabEc2;
  /** Without one, what would go to Kubernetes goes nowhere. */
  readonly cluster?: LabCluster;
  /** How to run a Python function, given the folders or archives of its layers. Without it, stock CDK's kubectl resources are stand-ins. */
  readonly python?: (layers: string[]) => Partial<LabFunction>;
  /** Whether our responder has short pauses. The workers never have, because they wait for a real control plane. */
  readonly hasShortPauses?: boolean;
}

export class Account {
  /** Each event that a real handler got, in the order of the answers. */
  public readonly events: (Request & { answer: Answer })[] = [];
  /** The type of each resource that a Create was begun for. */
  public readonly created: string[] = [];
  /** Each session that STS has given. */
  public readonly sessions: Session[] = [];
  /** Whether CloudFormation lists a resource that the running update removes. AWS does not say. */
  public listsRemovedResources = true;
  public readonly customResources: CustomResources;
  /** Judges each call that a function makes to Lambda, EC2, Route 53, CloudFormation, EKS or STS, and what Lambda does with its role. */
  public readonly iam: Iam;
  public readonly stack: Stack;
  private readonly nestedStacks = new Map<string, Stack>();
  private readonly subnets = new Map<string, { logicalId: string; subnet: Subnet }>();
  private readonly standIns: Record<string, Provision>;
  private assets = new Map<string, string>();
  private faults: Record<string, Faults> = {};
  private network?: Stack;
  private template: any;

  constructor(public readonly region: Region, private readonly options: AccountOptions) {
    this.customResources = new CustomResources(region);
    const iam = this.iam = new Iam(region.name);
    this.stack = this.newStack('App');
    Object.assign(region.services, {
      sts: authorized(iam, region, PROTOCOLS.sts, assumeRole((session) => this.sessions.push(session))),
      lambda: authorized(iam, region, PROTOCOLS.lambda, region.lambda.serve),
      ec2: authorized(iam, region, PROTOCOLS.ec2, forwardTo(options.ec2.url)),
      route53: authorized(iam, region, PROTOCOLS.route53, forwardTo(options.ec2.url)),
      route53resolver: authorized(iam, region, PROTOCOLS.route53resolver, forwardTo(options.ec2.url)),
      eks: authorized(iam, region, PROTOCOLS.eks, describeCluster(region)),
      cloudformation: authorized(iam, region, PROTOCOLS.cloudformation, describeStackResource((id) => this.lists(id))),
    });
    if (options.cluster) region.useCluster(options.cluster);
    this.standIns = {
      ...eksStandIns(region, options.cluster, !options.python),
      'AWS::CloudFormation::Stack': (request) => this.nestedStack(request),
      'AWS::CloudFormation::WaitCondition': async (request) => ({ ...named(request), failure: request.RequestType === 'Create' ? 'WaitCondition timed out.' : undefined }),
      'AWS::EC2::Subnet': (request) => this.subnet(request),
      'AWS::IAM::Role': async (request) => {
        const { physicalId } = named(request);
        return { physicalId, attributes: { Arn: region.arn('iam', `role/${physicalId}`) }, failure: iam.provisionRole(physicalId, request) };
      },
      'AWS::IAM::Policy': async (request) => ({ ...named(request), failure: iam.provisionPolicy(request) }),
      'AWS::Logs::LogGroup': async (request) => {
        const physicalId = request.ResourceProperties.LogGroupName ?? named(request).physicalId;
        return { physicalId, attributes: { Arn: region.arn('logs', `log-group:${physicalId}:*`) } };
      },
      'AWS::Lambda::Function': (request) => this.lambdaFunction(request),
      'AWS::Lambda::LayerVersion': async ({ ResourceProperties }) => ({ physicalId: this.asset(ResourceProperties.Content.S3Key) }),
    };
  }

  public async deploy({ template, templateFullPath }: Artifact): Promise<Deployment> {
    for (const { source, destinations } of Object.values<any>(readJson(templateFullPath.replace(/template\.json$/, 'assets.json')).files)) {
      this.assets.set(Object.values<any>(destinations)[0].objectKey, path.resolve(path.dirname(templateFullPath), source.path));
    }
    this.network ??= await deployNetwork(this.options.ec2.admin(this.region.name), template);
    this.template = template;
    return this.stack.deploy(template);
  }

  /** Replaces the faults of all subnets, present and future. A key is a part of the logical IDs that it applies to. */
  public setFaults(faults: Record<string, Faults>) {
    this.faults = faults;
    this.subnets.forEach(({ logicalId, subnet }) => subnet.setFaults(this.faultsIn(logicalId)));
  }

  private lists(logicalId: string): boolean {
    return this.stack.resources.has(logicalId) && (this.listsRemovedResources || logicalId in this.template.Resources);
  }

  private faultsIn(logicalId: string): Faults | undefined {
    return Object.entries(this.faults).find(([part]) => logicalId.includes(part))?.[1];
  }

  private readonly provision: Provision = async (request) => {
    if (request.RequestType === 'Create') this.created.push(request.ResourceType);
    const standIn = this.standIns[request.ResourceType];
    if (standIn) return standIn(request);
    if (request.ResourceType.startsWith('AWS::EC2::')) return this.network!.resources.get(request.LogicalResourceId) ?? named(request);
    if (!request.ResourceProperties.ServiceToken) return named(request);
    const answer = await this.customResources.send(request);
    this.events.push({ ...request, answer });
    const physicalId = answer.PhysicalResourceId ?? request.PhysicalResourceId ?? named(request).physicalId;
    return { physicalId, attributes: answer.Data, failure: answer.Status === 'SUCCESS' ? undefined : answer.Reason };
  };

  private newStack(name: string): Stack {
    const { partition, name: region, urlSuffix } = this.region;
    const pseudoParameters = { 'AWS::Partition': partition, 'AWS::Region': region, 'AWS::AccountId': MOTO_ACCOUNT, 'AWS::URLSuffix': urlSuffix };
    return new Stack(this.region.stackArn(name), this.provision, pseudoParameters);
  }

  private async nestedStack({ RequestType, LogicalResourceId, ResourceProperties }: Request): Promise<Provisioned> {
    const stack = this.nestedStacks.get(LogicalResourceId) ?? this.newStack(LogicalResourceId);
    this.nestedStacks.set(LogicalResourceId, stack);
    if (RequestType === 'Delete') return { physicalId: stack.id, failure: (await stack.destroy()).failures[0] };

    const template = readJson(this.asset(path.basename(ResourceProperties.TemplateURL)));
    stack.parameters = { ...stack.parameters, ...ResourceProperties.Parameters };
    const [failure] = (await stack.deploy(template)).failures;
    const outputs = Object.entries(stack.outputs).map(([name, value]) => [`Outputs.${name}`, value]);
    return { physicalId: stack.id, attributes: Object.fromEntries(outputs), failure };
  }

  private async subnet({ LogicalResourceId: logicalId }: Request): Promise<Provisioned> {
    const { physicalId } = this.network!.resources.get(logicalId)!;
    if (!this.subnets.has(physicalId)) this.subnets.set(physicalId, { logicalId, subnet: await this.region.addSubnet(this.faultsIn(logicalId)) });
    return { physicalId };
  }

  private async lambdaFunction(request: Request): Promise<Provisioned> {
    const { Code, Handler, Runtime, Role, Timeout = 3, Environment, VpcConfig, Layers = [], LoggingConfig } = request.ResourceProperties;
    const { physicalId } = named(request);
    if (request.RequestType === 'Delete') return { physicalId };
    const failure = VpcConfig && await refusalOfVpc(this.iam, Role);
    if (failure) return { physicalId, failure };
    const logGroup = LoggingConfig?.LogGroup ?? `/aws/lambda/${physicalId}`;
    const beforeRun = () => writeLog(this.iam, this.region, Role, logGroup);
    const runtime = Runtime.startsWith('python') ? this.options.python?.(Layers) : { environment: { NODE_PATH: RUNTIME_MODULES } };
    const reserved = { ...credentialsFor(Role), AWS_LAMBDA_LOG_GROUP_NAME: logGroup };
    const environment = { ...runtime?.environment, ...Environment?.Variables, ...reserved };
    const hasShortPauses = this.options.hasShortPauses && request.LogicalResourceId.includes('EksPreflightResponderHandler');
    const fn = { code: this.asset(Code.S3Key), handler: Handler, timeoutSeconds: Timeout, ...runtime, environment, beforeRun, hasShortPauses };
    // Lambda picks any of the subnets. The lab picks the first.
    await this.region.define(physicalId, fn, VpcConfig && this.subnets.get(VpcConfig.SubnetIds[0])!.subnet);
    return { physicalId, attributes: { Arn: this.region.arn('lambda', `function:${physicalId}`) } };
  }

  private asset(objectKey: string): string {
    return this.assets.get(objectKey)!;
  }
}

const readJson = (file: string) => JSON.parse(readFileSync(file, 'utf8'));

function named({ StackId, LogicalResourceId }: Request): Provisioned {
  return { physicalId: `${LogicalResourceId.slice(0, 51)}-${createHash('sha256').update(StackId + LogicalResourceId).digest('hex').slice(0, 12)}` };
}
