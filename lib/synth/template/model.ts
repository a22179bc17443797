// The app as CloudFormation will see it. An app holds templates, a template holds resources, and each refers back to what holds it.
// The classes in this folder implement these interfaces, and know each other only through them.
import { CfnCondition, CfnElement, CfnResource, Stack } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { Symbols } from './symbols';
import { Value } from './value';
import { Answer } from '../../network/answer';

/** The stacks of one App or Stage, without the Stages inside it. */
export interface AppIndex {
  readonly symbols: Symbols<Resource>;
  readonly templates: Template[];
  /** Every construct that is not itself part of a template, with the stack that it is in. */
  readonly constructs: [IConstruct, Template][];
  /** The CloudFormation types that the app uses. */
  readonly types: string[];
  /** Whether this reading has so far differed from one in which parameters have their defaults. */
  readonly hasIgnoredDefaults: boolean;

  /** Works out the answer to a question about the whole app only once. */
  remember<T>(question: string, workOut: () => T): T;
  /** The value that this reading assumes for a parameter with the given default. */
  assume(defaultValue: Value): Value;
  /** Whether every cluster of the app is under this condition, so that the condition holds whenever there is a cluster to judge. */
  isConditionOfAllClusters(template: Template, condition: string): boolean;

  /** The resources of these types that exist or may exist. */
  ofType(...types: string[]): Resource[];
  /** The resources of this type whose property has this value. */
  where(type: string, property: string, value: string): Resource[];
  /** As `where`, and also the resources whose property is unknown and may turn out to be `id`. */
  attachedTo(id: string, type: string, property: string): Attachment[];
  /** The resource of which this value is the ID or an attribute. */
  resource(value: Value, type?: string): Resource | undefined;
  resourceOf(construct: CfnResource): Resource | undefined;
  templateAt(stackPath: string): Template | undefined;
  nestedTemplate(resource: Resource): Template | undefined;
  /** The value that a stack in that account and region exports under this name. */
  exported(environment: string, name: string): Value;
  /** Whether a value that has been evaluated so far imports this export. */
  hasImported(environment: string, name: string): boolean;
}

/** A resource that belongs to something. It is uncertain if it may not exist, or may belong to something else. */
export interface Attachment {
  readonly resource: Resource;
  readonly uncertain: boolean;
}

export interface Export {
  readonly name: string;
  readonly output: CfnElement;
  readonly value: () => Value;
}

export type Section = 'Resources' | 'Parameters' | 'Conditions' | 'Mappings' | 'Outputs';

/** One stack. No part of it is rendered until something asks for that part. */
export interface Template {
  readonly app: AppIndex;
  readonly stack: Stack;
  /** Present for a nested stack. */
  readonly parent: Template | undefined;
  /** The top-level stack with which this one is deployed. */
  readonly root: Template;
  /** The resource that stands for this stack in its parent. */
  readonly resourceInParent: Resource | undefined;
  readonly elements: CfnElement[];
  /** The other stacks to which the elements that have been rendered so far refer. */
  readonly referredStacks: Set<Template>;
  readonly region: string;
  readonly account: string;
  /** The account and the region. Export names and cluster names are unique within them. */
  readonly environment: string;

  /** Resolves the tokens in a value into CloudFormation's JSON. */
  render(value: unknown): unknown;
  /** Evaluates a value that may hold tokens. */
  valueOf(value: unknown): Value;
  /**
   * Returns a symbol for an unknown value. The same `parts` and `condition` give the same symbol anywhere in this account and region,
   * so they must hold all that decides the value.
   */
  unknown(label: string, parts?: unknown, condition?: string): string;
  /** The element's entry in that section of the template. It is `ANYTHING` if the element cannot be rendered. */
  definitionOf(element: CfnElement, section: Section): unknown;

  resource(logicalId: string): Resource | undefined;
  ref(name: string): Value;
  attribute(logicalId: string, name: string): Value;
  condition(name: string): Value;
  conditionNamed(name: string): CfnCondition | undefined;
  mapping(name: string): Value;
  output(name: string): Value;
  importValue(name: string): Value;
  /** `source` is the argument of `Fn::GetStackOutput`. */
  stackOutput(source: Value): Value;
  exports(): Export[];
}

/** One resource, with its overrides applied. Each property is evaluated when it is first asked for. */
export interface Resource {
  readonly construct: CfnResource;
  readonly template: Template;
  readonly type: string;
  /** The symbol that a `Ref` to the resource gives. */
  readonly id: string;
  /** The construct path. The main resource of an L2 construct has the path of that construct. */
  readonly path: string;
  /** The path without its top-level stack. */
  readonly name: string;
  /** The resource as the template will have it, except for references into other stacks. It is empty if the resource leaves itself out. */
  readonly definition: Record<string, unknown>;
  /** Whether the resource could not be rendered. All of its properties are then unknown. */
  readonly isUnreadable: boolean;
  readonly exists: Answer;
  /** The conditions, of this resource and of the nested stacks around it, that only a deployment will decide. */
  readonly openConditions: string[];
  /** Every property, evaluated. */
  readonly all: Value;

  /** The symbol that a `Fn::GetAtt` of the resource gives. */
  attribute(name: string): string;
  /** An entry of the resource's `Metadata`, evaluated. */
  metadata(key: string): Value;
  get(property: string, ...path: (string | number)[]): Value;
  text(property: string, ...path: (string | number)[]): string | undefined;
}
