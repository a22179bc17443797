// CloudFormation's intrinsic functions: https://docs.aws.amazon.com/AWSCloudFormation/latest/TemplateReference/intrinsic-function-reference.html
// The evaluation never throws. A call that cannot be evaluated gives a symbol.
import { IPv4 } from 'ipaddr.js';
import { withAccounts } from './attributes';
import { Template } from './model';
import { ELSEWHERE } from './render';
import { cidr, field, flag, integer, isUnknown, items, known, text, Value } from './value';
import { addressesOf } from '../../network/addresses';
import { all, Answer, answerOf, any, not } from '../../network/answer';
import { ANYTHING, isKnown, symbolsIn } from '../../network/unknown-text';

const MOST_ZONES = 6;

const zonesOf = (template: Template) => Array.from({ length: MOST_ZONES }, (_, i) => template.unknown(`zone ${i + 1} of the region`));

/** The place of the zone in the list of `Fn::GetAZs`, if it comes from there. That function lists no Local Zones. */
export function zoneIndexOf(zone: string | undefined, template: Template): number | undefined {
  const index = zone === undefined || isKnown(zone) ? -1 : zonesOf(template).indexOf(zone);
  return index < 0 ? undefined : index;
}

const answer = (value: Value): Answer => answerOf(flag(value, false));
const truth = (value: Answer): Value => (value === 'maybe' ? undefined : String(value === 'yes'));

const PARTS_OF_A_HOST = ['AWS::AccountId', 'AWS::Partition', 'AWS::Region', 'AWS::URLSuffix'];

/** Whether the value of a symbol may have the delimiter in it. We know the characters only of what goes into the ARN of a repository. */
function mayHold(symbol: string, delimiter: string, { app }: Template): boolean {
  const { key = '', resource } = app.symbols.meaningOf(symbol) ?? {};
  if (PARTS_OF_A_HOST.includes(key) || withAccounts(symbol, app) !== symbol) return /^[a-z\d.-]+$/.test(delimiter);
  if (resource?.type === 'AWS::ECR::Repository' && symbol === resource.id) return /^[a-z\d._/-]+$/.test(delimiter);
  return true;
}

/** Each function takes its evaluated argument, and returns nothing if its result is unknown. */
const FUNCTIONS: Record<string, (argument: Value, template: Template) => Value> = {
  'Condition': (name, template) => template.condition(String(name)),
  'Fn::And': (conditions) => truth(all(items(conditions).map(answer))),
  'Fn::Or': (conditions) => truth(any(items(conditions).map(answer))),
  'Fn::Not': (conditions) => truth(not(answer(field(conditions, 0)))),
  'Fn::Equals'(pair) {
    const [a, b] = items(pair).map((item) => JSON.stringify(item ?? ''));
    return isKnown(a + b) ? String(a === b) : undefined;
  },
  'Fn::GetAtt'(argument, template) {
    const [logicalId, ...attribute] = typeof argument === 'string' ? argument.split('.') : items(argument);
    return template.attribute(String(logicalId), attribute.join('.'));
  },
  'Fn::FindInMap'(argument, template) {
    const [name, ...keys] = items(argument).slice(0, 3).map(known);
    if (name === undefined || keys.includes(undefined)) return undefined;
    const row = field(template.mapping(name), keys[0]!);
    // A macro may fill the mapping, and then any entry may be there.
    if (isUnknown(row)) return undefined;
    return field(row, keys[1]!) ?? field(argument, 3, 'DefaultValue');
  },
  'Fn::ImportValue': (name, template) => template.importValue(String(name)),
  'Fn::GetStackOutput': (source, template) => template.stackOutput(source),
  // A subnet can only be in a zone of its stack's region, so the argument can name no other region in a template that deploys.
  'Fn::GetAZs': (_region, template) => zonesOf(template),
  'Fn::Base64': (value) => Buffer.from(text(value) ?? '').toString('base64'),
  'Fn::Join'(argument) {
    const [delimiter, parts] = items(argument);
    return Array.isArray(parts) && parts.every((part) => typeof part === 'string') ? parts.join(text(delimiter)) : undefined;
  },
  'Fn::Split'(argument, template) {
    const [delimiter, source] = items(argument).map(text);
    if (delimiter === undefined || source === undefined || !isKnown(delimiter)) return undefined;
    // An unknown value may hold any number of delimiters. A part that is just the ID of a resource was joined to the others whole.
    const isWhole = (part: string) => template.app.resource(part) || !symbolsIn(part).some((symbol) => mayHold(symbol, delimiter, template));
    const parts = source.split(delimiter);
    return parts.every(isWhole) ? parts : undefined;
  },
  'Fn::Select'(argument) {
    const [index, list] = items(argument);
    return Array.isArray(list) ? list[integer(index) ?? -1] : undefined;
  },
  'Fn::Cidr'(argument) {
    const [block, count, hostBits] = [cidr(field(argument, 0)), integer(field(argument, 1)), integer(field(argument, 2))];
    if (!block || !count || !hostBits) return undefined;
    const [[first]] = addressesOf(block);
    return Array.from(
      { length: Math.min(count, 256) },
      (_, i) => `${IPv4.parse(String((first + i * 2 ** hostBits) % 2 ** 32))}/${32 - hostBits}`,
    );
  },
  'Fn::Sub'(argument, template) {
    const [pattern, variables] = items(argument);
    return text(pattern)?.replace(/\$\{(!?)([^}]+)\}/g, (_, escaped: string, name: string) => {
      if (escaped) return `\${${name}}`;
      return (
        text(field(variables, name) ?? evaluate(name.includes('.') ? { 'Fn::GetAtt': name } : { Ref: name }, template)) ?? ANYTHING
      );
    });
  },
};

/** Evaluates rendered JSON as far as is possible before a deployment. */
export function evaluate(json: unknown, template: Template): Value {
  if (json === undefined || json === null) return undefined;
  if (typeof json !== 'object') return String(json).replace(/\{\{resolve:[^}]*\}\}/g, (reference) => template.unknown(reference));
  if (Array.isArray(json)) return json.map((item) => evaluate(item, template)).filter((item) => item !== undefined);

  const members = Object.entries(json);
  const [name, argument] = members[0] ?? [];
  const isCall =
    members.length === 1 && (name === 'Ref' || name.startsWith('Fn::') || (name === 'Condition' && typeof argument === 'string'));
  return isCall ? call(name, argument, template) : Object.fromEntries(members.map(([key, value]) => [key, evaluate(value, template)]));
}

function call(name: string, json: unknown, template: Template): Value {
  if (name === 'Ref') return template.ref(String(json));
  if (name === ELSEWHERE && Array.isArray(json)) {
    const owner = template.app.templateAt(json[0]);
    return owner ? evaluate(json[1], owner) : template.unknown(`a value of ${json[0]}`, json);
  }
  if (name === 'Fn::If' && Array.isArray(json)) return choose(json, template);

  const argument = evaluate(json, template);
  const result = FUNCTIONS[name]?.(argument, template);
  // The joined text may be a dynamic reference, such as {{resolve:ssm:name}}, so we evaluate it once more.
  if (name === 'Fn::Join' || name === 'Fn::Sub') {
    return result === undefined ? unknownCall(name, argument, template) : evaluate(result, template);
  }
  return result ?? unknownCall(name, argument, template);
}

function choose([name, ifTrue, ifFalse]: unknown[], template: Template): Value {
  const condition = template.condition(String(name));
  if (!isUnknown(condition)) return evaluate(condition === 'true' ? ifTrue : ifFalse, template);
  const branches = [evaluate(ifTrue, template), evaluate(ifFalse, template)];
  return JSON.stringify(branches[0]) === JSON.stringify(branches[1])
    ? branches[0]
    : template.unknown(`a value chosen by ${name}`, [template.stack.node.path, branches], text(condition));
}

function unknownCall(name: string, argument: Value, template: Template): string {
  const label = (value: Value) =>
    template.app.symbols.label(
      items(value)
        .map((item) => text(item) ?? '…')
        .join(', '),
    );
  const named = (words: string) => template.unknown(words, [name, argument, otherInputsOf(name, argument, template)]);
  if (name === 'Fn::Select') return named(`${label(field(argument, 1))}[${label(field(argument, 0))}]`);
  if (name === 'Fn::ImportValue') return named(`export ${label(argument)}`);
  if (name === 'Fn::Split') return named(label(field(argument, 1)));
  return named(`${name.replace('Fn::', '')}(${label(argument)})`);
}

/** What decides the result of a call, apart from its argument. */
function otherInputsOf(name: string, argument: Value, template: Template): Value {
  const stack = template.stack.node.path;
  if (name === 'Fn::FindInMap') {
    const mapping = known(field(argument, 0));
    return mapping === undefined ? stack : template.mapping(mapping);
  }
  // A logical ID means something only in its own stack, and a function that we do not know may read anything there.
  return name === 'Fn::GetAtt' || !(name in FUNCTIONS) ? stack : undefined;
}
