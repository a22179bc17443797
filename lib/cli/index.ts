#!/usr/bin/env node
import { fstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { checkSnapshots } from './check-snapshots';
import { diagnoseCluster, DiagnoseOptions } from './diagnose';
import { EXIT, Problem, writeProblem } from './problem';
import { Format, FORMATS, report } from './report';
import { snapshot, SnapshotOptions } from './snapshot';
import { printable } from '../util/printable';

// The AWS SDK warns that its future versions will need a newer Node.js. We bundle the SDK, so a user cannot act on that warning.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

// Node.js 24 lets its young generation grow so far that a large cluster takes 80 MB more, and is read no faster. A later V8 may lack the flag.
if (process.versions.node.startsWith('24.')) setFlagsFromString('--semi-space-growth-factor=1');

// The release sets the version after the bundle is made. Both lib/cli and assets/cli are two folders down.
const { version }: { version: string } = JSON.parse(readFileSync(join(__dirname, '..', '..', 'package.json'), 'utf8'));

const say = (line: string) => void process.stderr.write(`${printable(line)}\n`);

const matching = (pattern: RegExp, example: string) => (value: string) => {
  if (!pattern.test(value)) throw new InvalidArgumentError(`It should look like ${example}.`);
  return value;
};

const program = new Command('cdk-eks-preflight')
  .description('Says why an EKS cluster does not come up, or would not.')
  .version(version)
  .configureOutput({ outputError: (message) => say(message.trim().replaceAll('\n', ' ')) })
  .exitOverride();

const formatOption = () => new Option('--format <format>', 'markdown adds a diagram').choices(Object.keys(FORMATS)).default('text');
const asRegion = matching(/^[a-z]+(-[a-z]+)+-\d+$/, 'eu-west-1');

const asMinutes = (value: string) => Number(matching(/^(\d{1,4}(\.\d+)?|\.\d+)$/, '15 or 0.5: a number of minutes')(value));

// https://no-color.org. picocolors' own guess would also colour a file that is written in CI or on Windows.
const isColoured = () => !process.env.NO_COLOR && Boolean(process.env.FORCE_COLOR ? process.env.FORCE_COLOR !== '0' : process.stdout.hasColors?.());

program.command('diagnose')
  .summary('say whether a live cluster is up, and if not why, whatever made it')
  .description('Reads a live EKS cluster, its nodes and its VPC with read-only calls, and names the cause of what is wrong. It needs no CDK app and no kubectl.')
  .requiredOption('--cluster <name>', 'the name of the cluster', matching(/^[A-Za-z\d][\w-]{0,99}$/, 'my-cluster: the name, and not the ARN'))
  .option('--region <region>', 'its region (default: that of your AWS configuration)', asRegion)
  .option('--profile <name>', 'the AWS profile (default: the standard credential chain)')
  .addOption(formatOption())
  .option('--no-kubernetes', 'do not call the Kubernetes API')
  .option('--strict', 'also exit 1 unless all six conditions are seen to hold')
  .option('--wait <minutes>', 'read again while something is starting and nothing warns, and exit 1 if the time runs out', asMinutes)
  .addHelpText('after', '\nExit codes: 0 no warning, 1 a warning, 2 could not run or could not see the nodes.')
  .action(async (options: DiagnoseOptions & { format: Format }) => {
    const { report: diagnosis, exitCode, remark } = await diagnoseCluster(options, say);
    process.exitCode = exitCode;
    print(FORMATS[options.format](diagnosis, isColoured()));
    if (remark) say(remark);
  });

program.command('snapshot')
  .summary('store an existing VPC in cdk.context.json, for cdk synth to judge')
  .description('Reads a VPC with read-only calls to EC2 and Route 53, and stores it in ./cdk.context.json, so that cdk synth can judge it as it judges a VPC of its own.')
  .option('--vpc-id <id>', 'the VPC (default: every VPC that the file has looked up, or with --check has stored)', matching(/^vpc-[0-9a-f]+$/, 'vpc-0a1b2c3d4e5f67890'))
  .option('--region <region>', 'its region (default: that of its lookup, else of your AWS configuration)', asRegion)
  .option('--profile <name>', 'the AWS profile (default: the standard credential chain)')
  .option('--check', 'write nothing, and list what differs between the stored snapshots and the live VPCs')
  .addHelpText('after', '\nExit codes: 0 done, 1 with --check if something differs, 2 could not run or could not tell.')
  .action(async (options: SnapshotOptions & { check?: boolean }) => {
    if (!options.check) return snapshot(options, say);
    const { output, exitCode } = await checkSnapshots(options, say);
    process.exitCode = exitCode;
    print(output);
  });

program.command('report')
  .summary('show the paths and findings of the last cdk synth')
  .description('Shows, for each cluster of the last cdk synth, the path from each subnet to each service, and then the findings.')
  .argument('[cdk.out]', 'the folder that cdk synth wrote', 'cdk.out')
  .addOption(formatOption())
  .option('--strict', 'also exit 1 if a cluster, or something that it needs, was not checked')
  .addHelpText('after', '\nExit codes: 0 clean, 1 warnings that are not acknowledged, 2 could not run.')
  .action((directory: string, options: { format: Format; strict?: boolean }) => {
    const { output, exitCode, remark } = report(directory, { ...options, coloured: isColoured() });
    process.exitCode = exitCode;
    print(output);
    if (remark) say(remark);
  });

function print(output: string) {
  // When process.stdout is a file, it ignores a short write, and so would cut the output short on a full disk.
  if (!fstatSync(process.stdout.fd).isFile()) {
    process.stdout.write(output);
    return;
  }
  try {
    writeFileSync(process.stdout.fd, output);
  } catch (error) {
    throw writeProblem('the output', error as NodeJS.ErrnoException);
  }
}

function fail(error: unknown) {
  // Commander has printed its own errors already.
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.clean : EXIT.couldNotRun;
    return;
  }
  say(`error: ${error instanceof Problem ? error.message : `${error}. This is a fault in cdk-eks-preflight ${version}: please report it.`}`);
  process.exitCode = EXIT.couldNotRun;
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A program that reads our output, such as `head`, may close the pipe early. That is no fault.
  if (error.code !== 'EPIPE') fail(writeProblem('the output', error));
});

// If standard error cannot be written, as on a full disk, the exit code must still be ours.
process.stderr.on('error', () => {});

// Node ignores this signal, so that a write past the limit on file size fails with EFBIG. The lock's exit hook would
// make the signal fatal again, unless it has another listener.
process.on('SIGXFSZ', () => {});

/** A call that was given up may have left a socket, a pause or a credential process behind, which would keep the process alive. */
async function exitWhenWritten() {
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.writableLength > 0) await new Promise((resolve) => stream.write('', resolve));
  }
  setImmediate(() => process.exit());
}

void program.parseAsync().catch(fail).then(exitWhenWritten);
