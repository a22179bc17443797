import childProcess from 'node:child_process';
import fs from 'node:fs';
import { scratchFolder } from './fixtures';
import { updateContext } from '../../lib/cli/update-context';
import { aclLab, aclOf, setAcl } from '../lab/acl';
import { describeWith } from '../lab/availability';

const at = scratchFolder();
const path = () => at('context.json');
const [OLD, NEW] = ['{"old":"and longer"}', '{"new":1}'];
const update = () => updateContext(path(), () => ({ text: NEW }));

const ACLS: [string, () => unknown][] = [
  ['a user may write, and the group nothing', () => setAcl('-m', 'u:1234:rw', path())],
  ['one user is shut out', () => setAcl('-m', 'u:1234:-,g::r,o::r', path())],
  ['the mask narrows an entry', () => setAcl('-m', 'g:1234:rwx,m::r', path())],
  ['there is none, but the folder has a default', () => [fs.chmodSync(path(), 0o640), setAcl('-dm', 'u:4321:rw', at())]],
  ['the folder has another default', () => [setAcl('-m', 'u:1234:r', path()), setAcl('-dm', 'u:4321:rw', at())]],
];

beforeEach(() => fs.writeFileSync(path(), OLD, { mode: 0o600 }));
afterEach(() => jest.restoreAllMocks());

describeWith([aclLab], 'the ACL of the context file', () => {
  describe.each([['with', true], ['without', false]])('%s GNU cp', (_, hasCp) => {
    test.each(ACLS)('stays the same if %s', async (__, prepare) => {
      prepare();
      const [acl, { ino }] = [aclOf(path()), fs.statSync(path())];
      if (!hasCp) jest.spyOn(childProcess, 'spawnSync').mockReturnValue({ status: 1 } as any);
      await update();
      const isReplaced = fs.statSync(path()).ino !== ino;
      expect([aclOf(path()), isReplaced, fs.readFileSync(path(), 'utf8'), fs.readdirSync(at())]).toEqual([acl, hasCp, NEW, ['context.json']]);
    });
  });

  test('does not open the draft to anyone, whatever the default of the folder is', async () => {
    setAcl('-dm', 'u:4321:rwx,o::rx', at());
    const { writeFileSync } = fs;
    const modes: number[] = [];
    jest.spyOn(fs, 'writeFileSync').mockImplementation((...args) => {
      modes.push(fs.statSync(at('context.json.eks-preflight-draft')).mode % 0o1000);
      writeFileSync(...args);
    });
    await update();
    expect(modes).toEqual([0o700]);
  });

  test('is the default of its folder if the file is new', async () => {
    fs.rmSync(path());
    setAcl('-dm', 'u:4321:rw', at());
    await update();
    fs.writeFileSync(at('other'), '');
    expect(aclOf(path())).toBe(aclOf(at('other')).replace(at('other'), path()));
  });
});
