import { after, warning } from './diagnosis';

const unlaunched = (more: (c) => unknown) => after((c) => [c.addGroup('main', { state: 'unlaunched' }), more(c)]);

test.each<[string, RegExp, (c) => unknown]>([
  ['a KMS key', /InvalidKMSKey.*\nFix: enable the KMS key/, (c) => c.inspections.main.launchError = 'Client.InvalidKMSKey.InvalidState'],
  ['a quota', /vCPU.*\nFix: ask for a higher limit/, (c) => c.inspections.main.launchError = 'You have requested more vCPU capacity than your limit'],
  ['a health code', /Ec2SubnetInvalidConfiguration.*\nFix: turn on MapPublicIpOnLaunch/, (c) =>
    c.managedGroups[0].issues.push({ code: 'Ec2SubnetInvalidConfiguration', message: '' })],
  ['a suspended process', /resume-processes --auto-scaling-group-name=main/, (c) => c.scalingGroups[0].isLaunchSuspended = true],
])('names %s, and says nothing of CoreDNS', async (_, words, edit) => expect(await unlaunched(edit)).toMatchObject(warning('launch-failed', words)));

test('with no reason it is only a symptom', async () => {
  expect(await unlaunched(() => {})).toMatchObject(warning('unhealthy', /has none of its 2 instances[^]*describe-scaling-activities/));
});
