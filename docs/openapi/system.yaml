# The results of a system run. docs/system.md lists the figures.
pathItems:
  runs-run-system:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getSystem
      tags: [results]
      summary: A system run's figures and configuration
      x-role: viewer
      parameters:
        - name: cpu
          in: query
          schema: {type: string}
          description: The CPU whose figures to give in place of the machine's.
        - {name: disk, in: query, schema: {type: string}, description: The same for a disk.}
        - {name: network, in: query, schema: {type: string}, description: And for an interface.}
      responses:
        "200":
          description: In a run of another analysis, most figures are unavailable.
          content: {application/json: {schema: {$ref: "#/schemas/System"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  runs-run-processes:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getRunProcesses
      tags: [results]
      summary: The processes or threads that a system run saw
      x-role: viewer
      parameters:
        - {name: by, in: query, schema: {type: string, enum: [process, thread], default: process}}
        - name: pid
          in: query
          schema: {type: integer}
          description: Keeps one process, or its threads.
        - name: search
          in: query
          schema: {type: string}
          description: Words that must all occur in a row's names, account or ids.
        - name: sort
          in: query
          schema: {type: string, default: "-cpu_share"}
          description: >-
            name, account, pid, tid, threads or any of a row's figures, with `-` before it to fall.
        - {name: offset, in: query, schema: {type: integer}, description: How many rows to skip.}
        - {name: limit, in: query, schema: {type: integer, default: 100}}
      responses:
        "200":
          description: A run of another analysis has no rows.
          content: {application/json: {schema: {$ref: "#/schemas/ProcessUses"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

schemas:
  SystemAxis:
    type: object
    required: [duration_ns, bucket_ns]
    properties:
      duration_ns: {type: number}
      bucket_ns: {type: [number, "null"], description: The last bucket runs to the end.}

  FigureType:
    type: object
    required: [name, label, aspect, unit, like]
    properties:
      name: {type: string}
      label: {type: string}
      aspect: {type: string, enum: [use, saturation, errors]}
      unit: {type: string, enum: [share, number, ns, bytes, bytes/s, count/s]}
      like: {type: [string, "null"], description: The column of a familiar tool.}

  MeanAndPeak:
    type: object
    required: [mean, peak]
    properties:
      mean: {type: [number, "null"]}
      peak: {type: [number, "null"], description: The highest bucket.}

  FigureCourse:
    allOf:
      - {$ref: "#/schemas/MeanAndPeak"}
    type: object
    required: [source, device, values]
    properties:
      source: {$ref: "common.yaml#/schemas/ValueSource"}
      device: {type: [string, "null"], description: "Whose it is, if it is of a single device."}
      values: {type: array, items: {type: [number, "null"]}}

  SystemFigure:
    allOf:
      - {$ref: "#/schemas/FigureType"}
      - {$ref: "#/schemas/FigureCourse"}
    type: object
    required: [total, note]
    properties:
      total: {type: [number, "null"], description: "Of a rate, over the whole run."}
      note: {type: [string, "null"], description: Why it is unavailable or estimated.}

  SystemResource:
    type: object
    required: [label, device, figures, devices]
    properties:
      label: {type: string}
      device: {type: [string, "null"], description: The one that was asked for.}
      figures: {type: object, additionalProperties: {$ref: "#/schemas/SystemFigure"}}
      devices:
        type: array
        items:
          type: object
          required: [name, in_total, figures, activity]
          properties:
            name: {type: string}
            in_total: {type: boolean, description: False if another device has the same traffic.}
            figures: {type: object, additionalProperties: {$ref: "#/schemas/MeanAndPeak"}}
            activity:
              type: array
              items: {type: [number, "null"]}
              description: The share of each bucket that it was busy; for an interface, bytes a second.

  System:
    allOf:
      - {$ref: "#/schemas/SystemAxis"}
    type: object
    required: [cpu, memory, disk, network, configuration, configuration_tables]
    properties:
      cpu: {$ref: "#/schemas/SystemResource"}
      memory: {$ref: "#/schemas/SystemResource"}
      disk: {$ref: "#/schemas/SystemResource"}
      network: {$ref: "#/schemas/SystemResource"}
      configuration: {type: object, description: Every member that docs/system.md lists.}
      configuration_tables:
        type: array
        description: The same in words.
        items:
          type: object
          required: [name, title, is_list, labels, rows]
          properties:
            name: {type: string}
            title: {type: string}
            is_list: {type: boolean, description: Otherwise it has one row.}
            labels: {type: array, items: {type: string}}
            rows: {type: array, items: {type: array, items: {type: [string, "null"]}}}
      processes: {$ref: "#/schemas/ProcessUses"}

  ProcessUses:
    type: object
    description: Shares are of one CPU. They and the rates are over the whole execution.
    required: [by, row_count, rows]
    properties:
      by: {type: string, enum: [process, thread]}
      row_count: {type: integer, description: Before the offset and the limit.}
      rows:
        type: array
        items:
          type: object
          required: [name, process, pid, tid, execution, account, ended, kernel, threads]
          properties:
            name: {type: string}
            process: {type: string}
            pid: {type: integer}
            tid: {type: [integer, "null"]}
            execution: {type: integer}
            account: {type: string}
            ended: {type: boolean}
            kernel: {type: boolean}
            threads: {type: integer}
            cpu_ns: {type: [number, "null"]}
            cpu_share: {type: [number, "null"]}
            user_ns: {type: [number, "null"]}
            user_share: {type: [number, "null"]}
            system_ns: {type: [number, "null"]}
            system_share: {type: [number, "null"]}
            runnable_ns: {type: [number, "null"]}
            runnable_share: {type: [number, "null"]}
            resident_bytes: {type: [number, "null"]}
            read_bytes: {type: [number, "null"]}
            read_bytes_per_s: {type: [number, "null"]}
            write_bytes: {type: [number, "null"]}
            write_bytes_per_s: {type: [number, "null"]}
            minor_faults: {type: [number, "null"]}
            minor_faults_per_s: {type: [number, "null"]}
            major_faults: {type: [number, "null"]}
            major_faults_per_s: {type: [number, "null"]}
            voluntary_switches: {type: [number, "null"]}
            voluntary_switches_per_s: {type: [number, "null"]}
            involuntary_switches: {type: [number, "null"]}
            involuntary_switches_per_s: {type: [number, "null"]}
            seen_ns: {type: [number, "null"]}

  ComparedSystemFigure:
    allOf:
      - {$ref: "#/schemas/FigureType"}
    type: object
    required: [baseline, candidate, noise, significant]
    properties:
      baseline: {$ref: "#/schemas/FigureCourse"}
      candidate: {$ref: "#/schemas/FigureCourse"}
      noise: {type: [number, "null"]}
      significant: {type: boolean}

  ComparedResource:
    type: object
    required: [label, figures]
    properties:
      label: {type: string}
      figures: {type: object, additionalProperties: {$ref: "#/schemas/ComparedSystemFigure"}}

  Namesakes:
    type: [object, "null"]
    description: The processes of one name in one run, as means over the run.
    required: [count, cpu_share, resident_bytes, read_bytes_per_s, write_bytes_per_s]
    properties:
      count: {type: integer}
      cpu_share: {type: [number, "null"]}
      resident_bytes: {type: [number, "null"]}
      read_bytes_per_s: {type: [number, "null"]}
      write_bytes_per_s: {type: [number, "null"]}

  ComparedSystems:
    type: object
    required: [baseline, candidate, cpu, memory, disk, network, processes]
    properties:
      baseline: {$ref: "#/schemas/SystemAxis"}
      candidate: {$ref: "#/schemas/SystemAxis"}
      cpu: {$ref: "#/schemas/ComparedResource"}
      memory: {$ref: "#/schemas/ComparedResource"}
      disk: {$ref: "#/schemas/ComparedResource"}
      network: {$ref: "#/schemas/ComparedResource"}
      processes:
        type: object
        required: [row_count, rows]
        properties:
          row_count: {type: integer}
          rows:
            type: array
            items:
              type: object
              required: [name, baseline, candidate]
              properties:
                name: {type: string}
                baseline: {$ref: "#/schemas/Namesakes"}
                candidate: {$ref: "#/schemas/Namesakes"}
