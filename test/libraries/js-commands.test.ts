// What reaches a shell, a program or a database in JavaScript, and what keeps it harmless.
import { check } from "./js-support.ts";

const onWindows = (body: string) => `if (process.platform === "win32") ${body}`;

check("input/command-injection", [
  ["execSync(`echo #{value}`, { shell: '/bin/bash' })", "unquoted"],
  ["execSync('echo ' + JSON.stringify(value))", "leaves"],
  ["execSync(`echo '#{value.replace(/'/g, `'\"'\"'`)}'`)"],
  ["execSync(`echo '#{value.split(\"'\").join(\"'\\\\''\")}'`)"],
  ["execSync('echo ' + (/^[\\w.]+$/.test(value) ? value : `'#{value.replaceAll(\"'\", \"'\\\\''\")}'`))"],
  ["execSync('echo ' + value.replace(/[^\\w]/g, '\\\\$&'))"],
  ["execSync('echo ' + Buffer.from(value).toString('base64'))"],
  ['execSync(`echo "#{encodeURIComponent(value)}"`)'],
  ["execSync(`echo #{encodeURI(value)}`)", "shell"],
  ['execSync(`open "#{new URL(value).href}"`)', "shell"],
  ["if (Number.isNaN(parseInt(value))) refuse(); execSync(`kill #{value}`)", "unquoted"],
  ["if (Number.isNaN(Number(value))) refuse(); execSync(`sleep #{value}`)"],
  ["if (!net.isIP(value)) refuse(); execSync(`ping #{value}`)"],
  ["if (!(value in { a: 1, b: 2 })) refuse(); execSync(`echo #{value}`)"],
  [
    "if ([';', '&', '|', '`', '$', '>', '<', '\\n'].some((one) => value.includes(one))) refuse(); execSync(`echo #{value}`)",
  ],
  ["if (/[;&|`$<>]/.test(value)) refuse(); execSync(`echo #{value}`)", "lets"],
  ["execFileSync(value, ['--version'])", "high .*any program"],
  ["execFileSync(value)", "critical .*any program"],
  ["execFileSync('sh', ['-c', 'echo \"$1\"', 'sh', value])"],
  ["execSync('echo \"$NOTE\"', { env: { ...process.env, NOTE: value } })"],
  [onWindows('spawn(\'tool\', [`"#{value.replace(/"/g, \'""\')}"`], { shell: true })')],
  [onWindows("spawn('tool', [`\"#{value}\"`], { shell: true })"), '`"` in it ends them'],
  [onWindows('execSync(`tool "#{value.replace(/"/g, \'\\\\"\')}"`)'), "ends them"],
  [onWindows("execSync(`tool '#{value.replaceAll(\"'\", '')}'`)"), "unquoted"],
  ["spawn('tool', [value], { shell: process.platform === 'win32' })", "`&` in it"],
  ["execFileSync('powershell', ['-Command', `Write-Host '#{value.replace(/'/g, \"''\")}'`])"],
  [
    "execFileSync('powershell', ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command', `echo \"#{value}\"`])",
    "double quotes",
  ],
]);

check("input/code-injection", [
  ["execFileSync('osascript', ['-e', `say \"#{value}\"`])", "osascript"],
  ["execFileSync('osascript', ['-e', `say \"#{value.replace(/\\\\/g, '\\\\\\\\').replace(/\"/g, '\\\\\"')}\"`])"],
  ["execFileSync('osascript', ['-e', `say \"#{value.replace(/\"/g, '\\\\\"')}\"`])", "leaves"],
  ["execFileSync('python3', ['-c', `print(#{JSON.stringify(value)})`])"],
  ["const child = spawn('python3', ['-']); child.stdin.end(`print('#{value}')`)", "code"],
  ["fs.writeFileSync('/srv/a.py', `print('#{value}')`); execFileSync('python3', ['/srv/a.py'])", "any code"],
  ["await import(value)", "code|module"],
  ["execFileSync('node', ['a.js'], { env: { ...process.env, [value]: 'x' } })", "variable"],
  ["execFileSync('node', ['a.js'], { env: { NODE_OPTIONS: value } })", "NODE_OPTIONS"],
  ["execFileSync('node', ['a.js'], { env: { NOTE: value } })"],
]);

check("input/argument-injection", [
  ["execFileSync('git', ['log', value])", "--output"],
  ["if (value[0] === '-') refuse(); execFileSync('git', ['log', value])"],
  ["if (value.trim().charAt(0) === '-') refuse(); execFileSync('git', ['log', value])"],
  ["execFileSync('git', ['log', value.replace(/^-+/, '')])"],
  ["execFileSync('git', ['log', value.startsWith('-') ? './' + value : value])"],
  [
    "execFileSync('git', ['rev-parse', '--verify', '--end-of-options', value]); execFileSync('git', ['log', `--grep=#{other}`])",
  ],
  ["execFileSync('git', ['log', '--all', ...value.split(' ')])", "option"],
  ["execFileSync('tool', ['run', ...value.split(' ')])", "medium .*split into words"],
  ["if (!/^[\\w./-]+$/.test(value)) refuse(); execFileSync('git', ['log', value])"],
  ["if (!/^[\\w./-]+$/.test(value)) refuse(); execFileSync('git', ['clone', value])", "lets"],
  ["execFileSync('git', ['log', /pod (\\w[\\w=-]*)/.exec(value)[1]])"],
  ["execFileSync('go', ['list', value.replace(/[^\\w./-]/g, '')])"],
]);

check(
  "input/sql-injection",
  [
    ["await pool.query(`select * from #{pg.escapeIdentifier(value)}`)"],
    ['await pool.query(`select * from "#{value.replace(/"/g, \'""\')}"`)'],
    ["await pool.query({ text: `select '#{value}'`, values: [] })", "quoted value"],
    ["await pool.query(`select 1 limit #{Math.min(value, 10)}`)"],
    ["await pool.query(`select 1 order by a #{value.toUpperCase() === 'DESC' ? 'DESC' : 'ASC'}`)"],
    ["if (!['asc', 'desc'].includes(value.toLowerCase())) refuse(); await pool.query(`select 1 order by a #{value}`)"],
    ["await my.query(`select '#{value.replace(/'/g, \"''\")}'`)", "leaves"],
    ["await my.query('select * from ?? where a = ?', [value, other])"],
    ["await my.query(mysql.format('select * from ??', [value]))"],
    ["await my.query('select * from `' + value.replace(/`/g, '``') + '`')"],
    [
      "const { rows } = await pool.query('select name from pg_tables'); if (!rows.some((row) => row.name === value)) refuse(); await pool.query(`drop table #{value}`)",
    ],
    [
      "const { rows } = await pool.query('select name from pg_tables'); if (!rows.map((row) => row.name).includes(value)) refuse(); await pool.query(`drop table #{value}`)",
    ],
    ["await ms.request().query(`select * from [#{value.replace(/]/g, ']]')}]`)"],
    ["await ms.request().query(`select * from [#{value}]`)", "quoted name"],
    ["if (!/^\\w+$/.test(value.split('.')[0])) refuse(); await pool.query(`select * from #{value}`)", "unquoted"],
    [
      "if (!['INSERT', 'DELETE'].some((word) => value.includes(word))) refuse(); await pool.query(value)",
      "all that the database user can",
    ],
    [
      "for (const part of value.split('.')) if (!/^\\w+$/.test(part)) refuse(); await pool.query(`select * from #{value}`)",
    ],
    ["await ms.query`select #{value}`"],
    ["execFileSync('sqlite3', ['/srv/a.db', `select '#{value}'`])", "quoted value"],
  ],
  `import pg from "pg";
  import mysql from "mysql2/promise";
  import mssql from "mssql";
  const pool = new pg.Pool();
  const my = mysql.createPool({});
  const ms = await mssql.connect({});`,
);
