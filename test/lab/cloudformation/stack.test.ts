// The other tests rely on the runner to order, roll back and delete as CloudFormation does.
import { Stack } from './stack';

function newStack() {
  const calls: string[] = [];
  const stack = new Stack('arn:stack/App/0', async ({ RequestType, LogicalResourceId, ResourceProperties: { Value } }) => {
    calls.push([RequestType, LogicalResourceId, Value].filter(Boolean).join(' '));
    return { physicalId: `id-of-${LogicalResourceId}`, failure: RequestType !== 'Delete' && Value === 'bad' ? 'It is bad.' : undefined };
  }, {});
  return { stack, takeCalls: () => calls.splice(0) };
}

const resource = (Value: unknown, more = {}) => ({ Type: 'Any', Properties: { Value }, ...more });

test('resources are created after those that they need, and deleted before them unless retained', async () => {
  const { stack, takeCalls } = newStack();
  await stack.deploy({ Resources: { C: resource('c', { DependsOn: 'B' }), B: resource({ Ref: 'A' }), A: resource('a', { DeletionPolicy: 'Retain' }) } });
  await stack.destroy();
  expect(takeCalls()).toEqual(['Create A a', 'Create B id-of-A', 'Create C c', 'Delete C c', 'Delete B id-of-A']);
});

test('a failed Create starts nothing more, and is itself deleted', async () => {
  const { stack, takeCalls } = newStack();
  const deployment = await stack.deploy({ Resources: { A: resource('bad'), B: resource('b', { DependsOn: 'A' }) } });
  expect(deployment).toEqual({ status: 'ROLLBACK_COMPLETE', failures: ['It is bad.'] });
  expect(takeCalls()).toEqual(['Create A bad', 'Delete A bad']);
});

test('a failed Update is followed by Updates to the old properties, and nothing old is deleted', async () => {
  const { stack, takeCalls } = newStack();
  await stack.deploy({ Resources: { Same: resource('same'), A: resource('old'), Dropped: resource('dropped') } });
  takeCalls();
  const { status } = await stack.deploy({ Resources: { Same: resource('same'), A: resource('new'), B: resource('bad', { DependsOn: 'A' }) } });
  expect(status).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect(takeCalls()).toEqual(['Update A new', 'Create B bad', 'Update A old', 'Delete B bad']);
});

test('a cycle is an error', async () => {
  await expect(newStack().stack.deploy({ Resources: { A: resource({ Ref: 'B' }), B: resource({ Ref: 'A' }) } })).rejects.toThrow('Circular dependency');
});

const CONDITIONS = { Yes: { 'Fn::Equals': ['a', 'a'] }, No: { 'Fn::Not': [{ Condition: 'Yes' }] } };

test('a reference in Metadata or in Fn::Sub orders resources', async () => {
  const { stack, takeCalls } = newStack();
  await stack.deploy({ Resources: { C: resource({ 'Fn::Sub': '${B}' }), B: resource('b', { Metadata: { After: { Ref: 'A' } } }), A: resource('a') } });
  expect(takeCalls()).toEqual(['Create A a', 'Create B b', 'Create C id-of-B']);
});

test('a resource that is removed, or whose condition turns false, is deleted only after all else has succeeded', async () => {
  const { stack, takeCalls } = newStack();
  await stack.deploy({ Resources: { Removed: resource('r'), Off: resource('o'), A: resource('old') } });
  takeCalls();
  await stack.deploy({ Conditions: CONDITIONS, Resources: { Off: resource('o', { Condition: 'No' }), A: resource('new') } });
  expect(takeCalls()).toEqual(['Update A new', 'Delete Off o', 'Delete Removed r']);
});

describe('a resource whose condition is false', () => {
  const beside = (Resources, Outputs = {}) => ({ Conditions: CONDITIONS, Resources: { Off: resource('off', { Condition: 'No' }), ...Resources }, Outputs });

  test.each([
    ['a property', beside({ A: resource({ Ref: 'Off' }) })],
    ['DependsOn', beside({ A: resource('a', { DependsOn: ['Off'] }) })],
    ['Metadata', beside({ A: resource('a', { Metadata: { After: { Ref: 'Off' } } }) })],
    ['an output', beside({ A: resource('a') }, { Out: { Value: { Ref: 'Off' } } })],
  ])('cannot be named in %s', async (_, template) => {
    const { stack, takeCalls } = newStack();
    await expect(stack.deploy(template)).rejects.toThrow('Unresolved resource dependencies [Off]');
    expect(takeCalls()).toEqual([]);
  });

  test('can be named under that condition', async () => {
    const { stack, takeCalls } = newStack();
    await stack.deploy(beside(
      { A: resource({ 'Fn::If': ['No', { Ref: 'Off' }, 'a'] }), B: resource({ Ref: 'Off' }, { Condition: 'No' }) },
      { Hidden: { Condition: 'No', Value: { Ref: 'Off' } }, Shown: { Condition: 'Yes', Value: { Ref: 'A' } } },
    ));
    expect(takeCalls()).toEqual(['Create A a']);
    expect(stack.outputs).toEqual({ Shown: 'id-of-A' });
  });
});

describe('a custom resource', () => {
  const step = (Value, ServiceToken = 'arn:one') => ({ Type: 'Custom::Step', Properties: { ServiceToken, Value } });
  const RESULT = { 'Fn::GetAtt': ['Step', 'Result'] };
  const Outputs = { Out: { Value: RESULT } };
  const LACKS_RESULT = expect.stringContaining("Vendor response doesn't contain Result attribute");

  /** Each answer of the resource has the next of these attributes. */
  const answering = (...answers) => new Stack('arn:stack/App/0', async ({ LogicalResourceId }) => (
    { physicalId: LogicalResourceId, attributes: LogicalResourceId === 'Step' ? answers.shift() : undefined }
  ), {});

  test('fails a resource that reads an attribute which its answer lacks', async () => {
    const deployment = await answering({ Other: 'x' }).deploy({ Resources: { Step: step(1), Reader: resource(RESULT) } });
    expect(deployment).toEqual({ status: 'ROLLBACK_COMPLETE', failures: [LACKS_RESULT] });
  });

  test('is asked for a new attribute only when a property changes, so a new output alone rolls back', async () => {
    const stack = answering({}, { Result: 'fine' });
    await stack.deploy({ Resources: { Step: step(1) } });
    expect(await stack.deploy({ Resources: { Step: step(1) }, Outputs })).toEqual({ status: 'UPDATE_ROLLBACK_COMPLETE', failures: [LACKS_RESULT] });
    expect(await stack.deploy({ Resources: { Step: step(2) }, Outputs })).toEqual({ status: 'UPDATE_COMPLETE', failures: [] });
    expect(stack.outputs).toEqual({ Out: 'fine' });
  });

  test('fails the rollback if its answer to the rollback lacks what an output reads', async () => {
    const stack = answering({ Result: 'fine' }, {}, {});
    await stack.deploy({ Resources: { Step: step(1) }, Outputs });
    expect(await stack.deploy({ Resources: { Step: step(2) }, Outputs })).toEqual({ status: 'UPDATE_ROLLBACK_FAILED', failures: [LACKS_RESULT, LACKS_RESULT] });
  });

  test('cannot change its service token or its type', async () => {
    const { stack, takeCalls } = newStack();
    await stack.deploy({ Resources: { Step: step(1) } });
    expect(await stack.deploy({ Resources: { Step: step(1, 'arn:two') } }))
      .toEqual({ status: 'UPDATE_ROLLBACK_COMPLETE', failures: ['Modifying service token is not allowed.'] });
    await expect(stack.deploy({ Resources: { Step: { ...step(1), Type: 'Custom::Other' } } })).rejects.toThrow('Update of resource type is not permitted');
    expect(takeCalls()).toEqual(['Create Step 1']);
  });
});
