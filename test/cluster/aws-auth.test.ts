import { readMapRoles } from '../../lib/cluster/aws-auth';

const NODES = { roleArn: 'nodes', username: 'system:node:{{EC2PrivateDNSName}}', groups: ['system:nodes'] };
const ITEM = `- rolearn: nodes\n  username: ${NODES.username}\n  groups:\n    - system:nodes\n`;

test.each([
  ['a list', ITEM],
  ['CRLF', ITEM.replaceAll('\n', '\r\n')],
  ['JSON', JSON.stringify([{ rolearn: 'nodes', username: NODES.username, groups: NODES.groups }])],
  ['keys in any case', ITEM.replace('rolearn', 'roleARN')],
  ['a second document', `${ITEM}---\n: [`],
  ['an empty item', `-\n${ITEM}`],
  ['a merge key', `${ITEM.replace('- rolearn: nodes', '- &first\n  rolearn: other')}- <<: *first\n  rolearn: nodes\n`],
  ['another item with a value of the wrong type', `- rolearn: other\n  groups: system:masters\n${ITEM}`],
])('the role is mapped in %s', (_, text) => expect(readMapRoles(text)).toContainEqual(NODES));

test.each([
  ['only in a second document', `- rolearn: other\n---\n${ITEM}`],
  ['in a comment', ITEM.replace(/^/gm, '# ')],
])('a role that is %s is not mapped', (_, text) => expect((readMapRoles(text) as any[]).filter(({ roleArn }) => roleArn === 'nodes')).toEqual([]));

test.each([
  ['invalid', 'a template without quotes in another item', `${ITEM}- rolearn: other\n  username: {{SessionName}}\n`],
  ['invalid', 'a tab as indent', ITEM.replace('  username', '\tusername')],
  ['invalid', 'a key that is indented too far', ITEM.replace('  username', '    username')],
  ['invalid', 'a mapping in place of the list', 'rolearn: nodes'],
  ['unsure', 'text at the margin after an indented list', `${ITEM.replace(/^(?=.)/gm, '  ')}[]\n`],
  ['unsure', 'brackets that are indented too little', '- rolearn: nodes\n  groups: [\n  "system:nodes"\n  ]\n'],
])('the list is %s with %s', (verdict, _, text) => expect(readMapRoles(text)).toBe(verdict));
