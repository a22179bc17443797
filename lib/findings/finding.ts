// What a rule returns. It is data, which ./render.ts puts into lines. No code reads those lines to decide anything.
import { RuleId } from './catalogue';
import { Path } from '../cluster/assessment';
import { InsidePath } from '../cluster/inside/model';
import { Subnet } from '../network/model';

/** A program and its arguments, unquoted. The renderer adds the region and the profile to a command of `aws`. */
export type Command = string[];

export interface Fix {
  /** An imperative clause. */
  readonly text: string;
  /** The commands that make the whole edit, in order. */
  readonly commands?: Command[];
}

export const fix = (text: string, ...commands: Command[]): Fix => ({ text, commands });

export interface Cause {
  /** A clause. */
  readonly text: string;
  /** Names the subnets in which the cause holds, if those are not all that the finding is about. */
  readonly where?: string;
  /** Lines that go under the cause. */
  readonly details?: string[];
}

/** Names one thing that can be seen to fail in a live cluster, such as one node. */
export type SymptomId = string;

/** A live cluster is up when all of these are seen to hold. */
export const CONDITION_IDS = ['control-plane', 'nodes', 'pod-network', 'dns', 'api-to-nodes', 'system-pods'] as const;

export type ConditionId = typeof CONDITION_IDS[number];

/** One cause of trouble, however many things it affects. Its texts are whole sentences, unless a comment says otherwise. */
export interface Finding {
  readonly rule: RuleId;
  /** Tells the finding from the others of its rule. The same cause in the same things has the same key in every reading. */
  readonly key: string;
  /** At synth it fits in 100 columns. */
  readonly headline: string;
  /** Set if the headline only counts the subnets, so that a line must name them. */
  readonly listsSubnets?: boolean;
  readonly seen?: string[];
  readonly causes?: Cause[];
  /** What else the reader needs before the fixes, such as what would happen. */
  readonly explanation?: string[];
  /** Any one of these ends the fault. The best comes first. */
  readonly fixes?: Fix[];
  /** A finding that knows no cause has these two in its place. */
  readonly leads?: Observation[];
  readonly ruledOut?: string[];
  /** Where to look. */
  readonly nextSteps?: Fix[];
  readonly postscript?: string[];

  /** At synth, the resources that are at fault. The warning points to the line that made one of them, and by default to the cluster's. */
  readonly resourceIds?: string[];
  readonly subnets?: Subnet[];
  /** Endpoint suffixes, such as `ecr.api`. */
  readonly services?: string[];
  /** The IDs of what the blocked paths inside the cluster lead to. */
  readonly callees?: string[];
  /** Present on a finding about paths. */
  readonly paths?: Path[];
  readonly insidePaths?: InsidePath[];
  /** Whether the fault is certain to stop a deployment, so that the Network check may fail for it. By default a finding only warns. */
  readonly isEnforced?: boolean;
  /** Whether the app acknowledges the rule, as a whole or for these subnets or services. */
  readonly isAcknowledged?: boolean;

  readonly explains?: SymptomId[];
  /** The conditions that fail for it, beside those of its symptoms. If it has neither, `nodes` fails. */
  readonly breaks?: ConditionId[];
  /** Present if the finding stands only where it explains a symptom that no surer finding does. Otherwise these take its place. */
  readonly unlessNeeded?: Observation[];
}

export const isSameFinding = (a: Finding, b: Finding): boolean => a.rule === b.rule && a.key === b.key;

/** Something that can show a symptom, such as a node group. Two subjects are the same only if they are one object. */
export interface Subject {
  readonly name: string;
}

/**
 * What a rule has learnt that is no finding.
 * - `ruled-out`: a cause was tested as the real component would test it, and not found.
 * - `not-checked`: a cause could not be tested.
 * - `lead`: a hint at a cause, which is shown only beside a symptom of its subjects that nothing explains.
 * - `remark`: it is worth knowing, and is no fault that shows now.
 */
export interface Observation {
  readonly kind: 'ruled-out' | 'not-checked' | 'lead' | 'remark';
  readonly text: string;
  readonly about?: Subject[];
  readonly commands?: Command[];
  /** The conditions that cannot be called ok, because this was not checked. The default is none. */
  readonly obscures?: ConditionId[];
}

export type Result = Finding | Observation;

export const isFinding = (result: object): result is Finding => 'rule' in result;

/** With no subjects nothing was tested, and the list is empty. */
export const ruledOut = (about: Subject[], text: string): Observation[] => (about.length > 0 ? [{ kind: 'ruled-out', about, text }] : []);

export const notChecked = (text: string): Observation => ({ kind: 'not-checked', text });

export const obscuring = (obscures: ConditionId[], text: string): Observation => ({ kind: 'not-checked', text, obscures });

export const lead = (about: Subject[], text: string, ...commands: Command[]): Observation => ({ kind: 'lead', about, text, commands });

export const remark = (text: string): Observation => ({ kind: 'remark', text });
