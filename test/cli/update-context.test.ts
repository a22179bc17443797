import childProcess from 'node:child_process';
import fs from 'node:fs';
import { scratchFolder } from './fixtures';
import { Context, withKey } from '../../lib/cli/context-file';
import { replaceFile } from '../../lib/cli/replace-file';
import { updateContext } from '../../lib/cli/update-context';

const at = scratchFolder();
const path = () => at('context.json');
const values = () => JSON.parse(fs.readFileSync(path(), 'utf8'));
const addOurs = ({ text }: Context) => ({ text: withKey(text, 'ours', 1) });

afterEach(() => jest.restoreAllMocks());

test.each([['changes', true], ['makes', false]])('what a synth writes is kept when it %s the file meanwhile', async (_, exists) => {
  if (exists) fs.writeFileSync(path(), '{}');
  await updateContext(path(), (context) => {
    fs.writeFileSync(path(), '{"synth":1}');
    return addOurs(context);
  });
  expect(values()).toEqual({ synth: 1, ours: 1 });
});

test('a file that never stops changing is left to the other program', async () => {
  let count = 0;
  const start = Date.now();
  jest.spyOn(Date, 'now').mockImplementation(() => start + count * 10_000);
  await expect(updateContext(path(), (context) => {
    fs.writeFileSync(path(), `{"synth":${++count}}`);
    return addOurs(context);
  })).rejects.toThrow('or kept changing it, for 30 s');
  expect([values(), fs.readdirSync(at())]).toEqual([{ synth: count }, ['context.json']]);
});

test('a run that has lost its lock and wakes just before its rename erases nothing', async () => {
  const rename = fs.renameSync;
  jest.spyOn(fs, 'renameSync').mockImplementationOnce((from, to) => {
    expect(replaceFile(String(to), undefined, '{"theirs":1}')).toBe(true);
    rename(from, to);
  });
  await updateContext(path(), addOurs);
  expect(values()).toEqual({ theirs: 1, ours: 1 });
});

test('the lock and the draft of a killed run are cleared, and the user\'s files are not', async () => {
  fs.mkdirSync(at('context.json.lock'));
  fs.utimesSync(at('context.json.lock'), 0, 0);
  fs.mkdirSync(at('context.json.eks-preflight-draft'));
  fs.writeFileSync(at('context.json.eks-preflight-draft', 'left'), '{"cut');
  fs.writeFileSync(at('context.json.mine.draft'), '');
  await updateContext(path(), addOurs);
  expect([values(), fs.readdirSync(at())]).toEqual([{ ours: 1 }, ['context.json', 'context.json.mine.draft']]);
});

test('a link to a file that does not exist yet stays, and the lock is beside that file', async () => {
  fs.symlinkSync('shared.json', path());
  await updateContext(path(), (context) => {
    expect(fs.readdirSync(at())).toEqual(['context.json', 'shared.json.lock']);
    return addOurs(context);
  });
  expect([fs.readlinkSync(path()), values()]).toEqual(['shared.json', { ours: 1 }]);
});

test('the owner, and a mode that the umask would narrow, are kept', async () => {
  fs.writeFileSync(path(), '{}');
  fs.chmodSync(path(), 0o666);
  if (process.getuid?.() === 0) fs.chownSync(path(), 1234, 5678);
  const { uid, gid, mode } = fs.statSync(path());
  await updateContext(path(), addOurs);
  expect(fs.statSync(path())).toMatchObject({ uid, gid, mode });
});

describe('where the draft cannot get the permissions of the file', () => {
  const OLD = '{"mine":"a long text"}';
  beforeEach(() => {
    fs.writeFileSync(path(), OLD, { mode: 0o640 });
    jest.spyOn(childProcess, 'spawnSync').mockReturnValue({ status: 1 } as any);
  });

  test.each(['{}', `{"mine":"${'é'.repeat(50)}"}`])('the file itself gets the text %s', async (text) => {
    const { ino, mode } = fs.statSync(path());
    await updateContext(path(), () => ({ text }));
    expect(fs.statSync(path())).toMatchObject({ ino, mode });
    expect([fs.readFileSync(path(), 'utf8'), fs.readdirSync(at())]).toEqual([text, ['context.json']]);
  });

  test('the file is JSON even before its end is cut', async () => {
    jest.spyOn(fs, 'truncateSync').mockImplementation(() => {});
    await updateContext(path(), () => ({ text: '{}' }));
    expect(values()).toEqual({});
  });

  test('a write that is cut off leaves the whole text in the draft, which the next run names and keeps', async () => {
    const { writeFileSync } = fs;
    jest.spyOn(fs, 'writeFileSync').mockImplementation((file, data, options: any) => {
      if (options?.flag !== 'r+') return writeFileSync(file, data, options);
      writeFileSync(file, '{}', options);
      throw Object.assign(new Error('EIO: i/o error'), { code: 'EIO', syscall: 'write' });
    });
    await expect(updateContext(path(), addOurs)).rejects.toThrow(/EIO/);
    await expect(updateContext(path(), addOurs)).rejects.toThrow('context.json.eks-preflight-draft has the whole text');
    const [draft] = fs.readdirSync(`${path()}.eks-preflight-draft`);
    expect(JSON.parse(fs.readFileSync(`${path()}.eks-preflight-draft/${draft}`, 'utf8'))).toEqual({ mine: 'a long text', ours: 1 });
  });

  test('a disk with room only for the draft leaves the file as it was', async () => {
    const { appendFileSync } = fs;
    jest.spyOn(fs, 'appendFileSync').mockImplementation((file) => {
      appendFileSync(file, ' ');
      throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC', syscall: 'write' });
    });
    await expect(updateContext(path(), addOurs)).rejects.toThrow(/ENOSPC/);
    expect(fs.readFileSync(path(), 'utf8')).toEqual(OLD);
  });

  test('a full disk leaves the file as it was', async () => {
    const { writeFileSync } = fs;
    jest.spyOn(fs, 'writeFileSync').mockImplementation((file, _, options) => {
      writeFileSync(file, '{"cut', options);
      throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC', syscall: 'write' });
    });
    await expect(updateContext(path(), addOurs)).rejects.toThrow(/^Cannot write .*context.json \(ENOSPC/);
    expect([fs.readFileSync(path(), 'utf8'), fs.readdirSync(at())]).toEqual([OLD, ['context.json']]);
  });
});

test('two runs at once both keep their key', async () => {
  await Promise.all(['one', 'two'].map((key) => updateContext(path(), ({ text }) => ({ text: withKey(text, key, 1) }))));
  expect(values()).toEqual({ one: 1, two: 1 });
});

test('a folder that is missing is named', async () => {
  await expect(updateContext(at('nowhere', 'context.json'), addOurs)).rejects.toThrow(/Cannot write .*context.json \(ENOENT/);
});
