import { PolicyPatterns, PolicyStatement } from './model';
import { ANYTHING } from './unknown-text';

type PolicyJson = Record<string, unknown>;

const isObject = (value: unknown): value is PolicyJson => typeof value === 'object' && value !== null && !Array.isArray(value);

const texts = (value: unknown): string[] => [value].flat().map((item) => (typeof item === 'object' ? ANYTHING : String(item)));

/** Stands for a statement that cannot be read: it may allow anything. */
const UNREADABLE: PolicyStatement = {
  allow: true,
  principals: { patterns: [ANYTHING] },
  actions: { patterns: [ANYTHING] },
  resources: { patterns: [ANYTHING] },
  conditions: [],
};

/** Reads an endpoint's IAM policy, given as an object or as JSON. The result is absent if the endpoint has no policy. */
export function readPolicy(document: unknown): PolicyStatement[] | undefined {
  if (document === undefined || document === null || document === '') return undefined;
  if (typeof document === 'string') return readPolicy(parse(document));
  return isObject(document) ? [document.Statement].flat().map(readStatement) : [UNREADABLE];
}

function parse(json: string): PolicyJson {
  try {
    return { ...JSON.parse(json) };
  } catch {
    return {};
  }
}

function readStatement(statement: unknown): PolicyStatement {
  if (!isObject(statement) || (statement.Effect !== 'Allow' && statement.Effect !== 'Deny')) return UNREADABLE;
  const { Condition = {} } = statement;
  const operators = isObject(Condition) ? Condition : { [ANYTHING]: undefined };
  return {
    allow: statement.Effect === 'Allow',
    principals: readPatterns(statement, 'Principal'),
    actions: readPatterns(statement, 'Action'),
    resources: readPatterns(statement, 'Resource'),
    conditions: Object.entries(operators).flatMap(([operator, tests]) =>
      Object.entries(isObject(tests) ? tests : { [ANYTHING]: ANYTHING }).map(([key, values]) => ({
        operator,
        key,
        values: texts(values),
      })),
    ),
  };
}

function readPatterns(statement: PolicyJson, element: string): PolicyPatterns {
  const negated = statement[`Not${element}`];
  const value = negated ?? statement[element] ?? ANYTHING;
  const patterns = isObject(value) ? Object.values(value).flatMap(texts) : texts(value);
  return negated ? { patterns, negated: true } : { patterns };
}
