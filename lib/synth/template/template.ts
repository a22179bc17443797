import { CfnCondition, CfnElement, CfnOutput, CfnResource, NestedStack, Stack, Token } from 'aws-cdk-lib';
import { RegionInfo } from 'aws-cdk-lib/region-info';
import { attributeOf } from './attributes';
import { evaluate } from './intrinsics';
import { render } from './render';
import { KnownReferences } from './resolver';
import { field, isUnknown, known, text, Value } from './value';
import { ANYTHING, isKnown } from '../../network/unknown-text';
import { templateFragment } from '../cdk-internals';
import { plainLogicalIdOf } from '../cdk-token-internals';
import { AppIndex, Export, Resource, Section, Template } from './model';
import { indexBy } from '../../util/collections';

type Json = Record<string, unknown>;

const mayBeEqual = (a: string, b: string) => a === b || !isKnown(a + b);

export class StackTemplate implements Template {
  public readonly elements: CfnElement[] = [];
  public readonly referredStacks = new Set<Template>();
  public readonly region: string;
  public readonly account: string;

  private plainIds?: Map<unknown, CfnElement[]>;
  private lazyIds?: Map<unknown, CfnElement[]>;
  private readonly knownReferences: KnownReferences = new Map();
  private readonly values = new Map<string, Value>();

  constructor(
    public readonly app: AppIndex,
    public readonly stack: Stack,
    public readonly parent: Template | undefined,
  ) {
    const pseudo = (value: string, name: string) =>
      Token.isUnresolved(value) ? app.symbols.for({ key: name, label: `\${${name}}` }) : value;
    this.region = pseudo(stack.region, 'AWS::Region');
    this.account = pseudo(stack.account, 'AWS::AccountId');
  }

  public get root(): Template {
    return this.parent?.root ?? this;
  }

  public get environment(): string {
    return `${this.account}/${this.region}`;
  }

  public get resourceInParent(): Resource | undefined {
    return this.stack.nestedStackResource && this.app.resourceOf(this.stack.nestedStackResource);
  }

  public render(value: unknown): unknown {
    return render(this.stack, () => value, this.knownReferences) ?? ANYTHING;
  }

  public valueOf(value: unknown): Value {
    return value === undefined ? undefined : evaluate(this.render(value), this);
  }

  public unknown(label: string, parts: unknown = label, condition?: string): string {
    return this.app.symbols.for({ key: JSON.stringify([this.environment, parts]), condition, label });
  }

  public definitionOf(element: CfnElement, section: Section): unknown {
    const rendered = render(this.stack, templateFragment(element), this.knownReferences, (other) => this.noteReferenceTo(other));
    const fragment = rendered as Record<string, Json | undefined> | undefined;
    return fragment ? Object.values(fragment[section] ?? {})[0] : ANYTHING;
  }

  public resource(logicalId: string): Resource | undefined {
    const construct = this.elementsNamed(logicalId).find(CfnResource.isCfnResource);
    return construct && this.app.resourceOf(construct);
  }

  public ref(name: string): Value {
    if (name.startsWith('AWS::')) return this.pseudoParameter(name);
    return (
      this.resource(name)?.id ??
      this.once(`Ref ${name}`, () => this.parameter(name) ?? this.unknown(`parameter ${name}`, [this.stack.node.path, name]))
    );
  }

  public attribute(logicalId: string, name: string): Value {
    const resource = this.resource(logicalId);
    if (!resource) return undefined;
    const nested = name.startsWith('Outputs.') ? this.app.nestedTemplate(resource) : undefined;
    return nested?.output(name.slice('Outputs.'.length)) ?? attributeOf(resource, name);
  }

  public condition(name: string): Value {
    return this.once(`Condition ${name}`, () => {
      const value = evaluate(this.definition('Conditions', name), this) ?? ANYTHING;
      return isUnknown(value) && this.app.isConditionOfAllClusters(this, name) ? 'true' : value;
    });
  }

  public conditionNamed(name: string): CfnCondition | undefined {
    return this.elementsNamed(name).find((element) => element instanceof CfnCondition);
  }

  public mapping(name: string): Value {
    return this.once(`Mapping ${name}`, () => evaluate(this.definition('Mappings', name), this));
  }

  public importValue(name: string): Value {
    return this.once(`Import ${name}`, () => this.app.exported(this.environment, name));
  }

  public stackOutput(source: Value): Value {
    const [stackName, outputName, region, roleArn] = ['StackName', 'OutputName', 'Region', 'RoleArn'].map((name) => text(field(source, name)));
    // Stacks in different regions or accounts may have the same name. The role, if there is one, is in the account of the stack.
    const account = roleArn === undefined ? this.account : roleArn.split(':')[4] ?? ANYTHING;
    const candidates = this.app.templates.filter((other) => !other.parent && other.stack.stackName === stackName)
      .filter((other) => mayBeEqual(other.region, region ?? this.region) && mayBeEqual(other.account, account));
    return outputName && candidates.length === 1 ? candidates[0].output(outputName) : undefined;
  }

  public exports(): Export[] {
    return this.elements
      .filter((element) => element instanceof CfnOutput && element.exportName !== undefined)
      .flatMap((output) => {
        const { Export: exported, Value: value, Condition } = this.definitionOf(output, 'Outputs') as Json;
        const name = field(evaluate(exported, this), 'Name');
        const isLeftOut = Condition !== undefined && this.condition(String(Condition)) === 'false';
        return typeof name === 'string' && !isLeftOut ? [{ name, output, value: () => evaluate(value, this) }] : [];
      });
  }

  public output(name: string): Value {
    return this.once(`Output ${name}`, () => evaluate((this.definition('Outputs', name) as Json | undefined)?.Value, this));
  }

  private noteReferenceTo(stack: Stack) {
    const template = this.app.templateAt(stack.node.path);
    if (template) this.referredStacks.add(template);
  }

  /** `cdk deploy` uses a parameter's default unless it is told otherwise. The value of an SSM parameter is only its name. */
  private parameter(name: string): Value {
    const { Type = '', Default } = (this.definition('Parameters', name) ?? {}) as { Type?: string; Default?: unknown };
    const given = this.resourceInParent?.get('Parameters', name);
    if (Type.startsWith('AWS::SSM::Parameter::Value')) {
      const nameInSsm = text(given ?? evaluate(Default, this));
      return nameInSsm === undefined ? undefined : this.unknown(`SSM parameter ${this.app.symbols.label(nameInSsm)}`, ['SSM', nameInSsm]);
    }
    const value = given ?? this.app.assume(evaluate(Default, this));
    if (!/List/.test(Type) || typeof value !== 'string') return value;
    return (
      known(value)
        ?.split(',')
        .map((item) => item.trim()) ?? evaluate({ 'Fn::Split': [',', value] }, this)
    );
  }

  private pseudoParameter(name: string): Value {
    const facts = Token.isUnresolved(this.stack.region) ? undefined : RegionInfo.get(this.region);
    const values: Record<string, string | undefined> = {
      'AWS::Region': this.region,
      'AWS::AccountId': this.account,
      'AWS::Partition': facts?.partition,
      'AWS::URLSuffix': facts?.domainSuffix,
    };
    if (name === 'AWS::NoValue') return undefined;
    if (name in values) return values[name] ?? this.app.symbols.for({ key: name, label: `\${${name}}` });
    const isNamed = name === 'AWS::StackName' && !NestedStack.isNestedStack(this.stack) && !Token.isUnresolved(this.stack.stackName);
    return isNamed ? this.stack.stackName : this.unknown(`\${${name}}`, [this.stack.node.path, name]);
  }

  private definition(section: Section, logicalId: string): unknown {
    return this.elementsNamed(logicalId)
      .filter((element) => !CfnResource.isCfnResource(element))
      .map((element) => this.definitionOf(element, section))
      .find((definition) => definition !== undefined);
  }

  /** Each section of a template has names of its own, so one logical ID can name several elements. */
  private elementsNamed(logicalId: string): CfnElement[] {
    if (logicalId.startsWith('AWS::')) return [];
    this.plainIds ??= indexBy(this.elements, plainLogicalIdOf);
    const found = this.plainIds.get(logicalId);
    if (found) return found;
    // A lazy ID can resolve any part of the app in CDK's own way, with all the effects of that. So it waits until a name is not found.
    this.lazyIds ??= indexBy(this.plainIds.get(undefined) ?? [], (element) => this.render(element.logicalId));
    return this.lazyIds.get(logicalId) ?? [];
  }

  /** A definition that refers to itself sees an unknown value, so it cannot loop for ever. */
  private once(key: string, workOut: () => Value): Value {
    if (!this.values.has(key)) {
      this.values.set(key, ANYTHING);
      const value = workOut();
      // Two definitions that we cannot render are not known to be equal.
      this.values.set(key, value === ANYTHING ? this.unknown(key, [this.stack.node.path, key]) : value);
    }
    return this.values.get(key);
  }
}
