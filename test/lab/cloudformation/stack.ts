// Takes a template through Create, Update, rollback and Delete in CloudFormation's order.
import { isDeepStrictEqual } from 'node:util';
import { Request } from './custom-resources';
import { evaluate, Scope } from './intrinsics';
import { inForce, needsOf, validate } from './validation';

export interface Provisioned {
  readonly physicalId: string;
  /** To read any other attribute of a custom resource fails the stack. That of another resource has a made-up value. */
  readonly attributes?: Record<string, unknown>;
  /** Gives even a custom resource made-up attributes, for a stack in which no handler runs. */
  readonly isPlaceholder?: boolean;
  /** Why the request failed. */
  readonly failure?: string;
}

/** Carries out one request, for a resource of any type. */
export type Provision = (request: Request) => Promise<Provisioned>;

interface Resource extends Provisioned {
  readonly type: string;
  readonly properties: any;
  readonly retained: boolean;
}

export interface Deployment {
  readonly status: string;
  /** Why each resource or output that failed did. */
  readonly failures: string[];
}

class MissingAttribute extends Error {}

const isCustom = (type: string) => type.startsWith('Custom::') || type === 'AWS::CloudFormation::CustomResource';

export class Stack {
  /** In the order in which they were last found complete, so that each comes after those that it needs. */
  public readonly resources = new Map<string, Resource>();
  /** As the last deployment, or its rollback, left them. */
  public outputs: Record<string, any> = {};
  private template: any;

  /** @param parameters With the pseudo parameters. */
  constructor(public readonly id: string, private readonly provision: Provision, public parameters: Record<string, unknown>) {}

  /** Creates or updates the stack, and rolls back if that fails. Throws if CloudFormation would refuse the template outright. */
  public async deploy(template: any): Promise<Deployment> {
    validate(this.scopeOf(template), this.resources);
    const operation = this.template ? 'UPDATE' : 'CREATE';
    const failures = await this.apply(template);
    if (failures.length === 0) {
      this.template = template;
      return { status: `${operation}_COMPLETE`, failures: await this.cleanUp(template) };
    }
    const stuck = this.template ? [...await this.apply(this.template), ...await this.cleanUp(this.template)] : await this.cleanUp();
    return { status: `${this.template ? 'UPDATE_' : ''}ROLLBACK_${stuck.length > 0 ? 'FAILED' : 'COMPLETE'}`, failures: [...failures, ...stuck] };
  }

  public async destroy(): Promise<Deployment> {
    const failures = await this.cleanUp();
    this.template = undefined;
    this.outputs = {};
    return { status: failures.length > 0 ? 'DELETE_FAILED' : 'DELETE_COMPLETE', failures };
  }

  public output(name: string): unknown {
    return this.outputs[name];
  }

  /** Starts each resource as soon as those that it needs are complete, and none after a failure. The outputs come last. */
  private async apply(template: any): Promise<string[]> {
    const scope = this.scopeOf(template);
    const resources = inForce('Resources', scope);
    const failures: string[] = [];
    const attempt = async (work: () => Promise<string | void> | void) => {
      try {
        const failure = failures.length === 0 && await work();
        if (failure) failures.push(failure);
      } catch (error) {
        if (!(error instanceof MissingAttribute)) throw error;
        failures.push(error.message);
      }
    };
    const started = new Map<string, Promise<void>>();
    const visit = (id: string): Promise<void> => {
      if (!started.has(id)) {
        const needed = needsOf(resources.get(id), scope).filter((name) => resources.has(name));
        started.set(id, Promise.all(needed.map(visit)).then(() => attempt(() => this.put(id, resources.get(id), scope))));
      }
      return started.get(id)!;
    };
    await Promise.all([...resources.keys()].map(visit));
    await attempt(() => {
      this.outputs = Object.fromEntries([...inForce('Outputs', scope)].map(([name, { Value }]) => [name, evaluate(Value, scope)]));
    });
    return failures;
  }

  private async put(id: string, { Type: type, Properties = {}, Metadata, DeletionPolicy }: any, scope: Scope): Promise<string | undefined> {
    const [properties] = evaluate([Properties, Metadata], scope);
    const old = this.resources.get(id);
    if (old && isCustom(type) && old.properties.ServiceToken !== properties.ServiceToken) return 'Modifying service token is not allowed.';
    const request = { ResourceType: type, StackId: this.id, LogicalResourceId: id, ResourceProperties: properties };
    const result = old && isDeepStrictEqual(old.properties, properties) ? old : await this.provision(old
      ? { ...request, RequestType: 'Update', PhysicalResourceId: old.physicalId, OldResourceProperties: old.properties }
      : { ...request, RequestType: 'Create' });
    if (old && !result.failure && result.physicalId !== old.physicalId) throw new Error(`The update would replace ${id}`);
    // A resource that failed is kept too: the rollback sends it a Delete, or an Update to its old properties.
    this.resources.delete(id);
    this.resources.set(id, { ...result, type, properties, retained: DeletionPolicy === 'Retain' });
    return result.failure;
  }

  /** Deletes what the template does not hold, or holds under a condition that is false. */
  private async cleanUp(template = {}): Promise<string[]> {
    const kept = inForce('Resources', this.scopeOf(template));
    const failures: string[] = [];
    for (const [id, { type, physicalId, properties, retained }] of [...this.resources].reverse()) {
      if (kept.has(id)) continue;
      const request = { ResourceType: type, StackId: this.id, LogicalResourceId: id, PhysicalResourceId: physicalId, ResourceProperties: properties };
      const failure = !retained && (await this.provision({ ...request, RequestType: 'Delete' })).failure;
      if (failure) failures.push(failure);
      this.resources.delete(id);
    }
    return failures;
  }

  private scopeOf(template: any): Scope {
    const defaults = Object.fromEntries(Object.entries<any>(template.Parameters ?? {}).map(([name, { Default }]) => [name, Default]));
    const parameters: Record<string, unknown> = {
      ...defaults, ...this.parameters, 'AWS::StackId': this.id, 'AWS::StackName': this.id.split('/')[1], 'AWS::NoValue': undefined,
    };
    return {
      template,
      ref: (name) => (name in parameters ? parameters[name] : this.resources.get(name)!.physicalId),
      attribute: (id, name) => {
        const { type, physicalId, attributes = {}, isPlaceholder } = this.resources.get(id)!;
        if (attributes[name] === undefined && isCustom(type) && !isPlaceholder) {
          throw new MissingAttribute(`CustomResource attribute error: Vendor response doesn't contain ${name} attribute in object ${this.id}|${id}`);
        }
        return attributes[name] ?? `${physicalId}-${name}`;
      },
    };
  }
}
